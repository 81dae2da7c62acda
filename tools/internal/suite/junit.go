package suite

import (
	"encoding/xml"
	"fmt"
	"strings"
)

// Tally counts results.
type Tally struct{ Passed, Failed, Pending int }

// Count counts the results.
func Count(results []Result) (t Tally) {
	for _, r := range results {
		switch {
		case r.Failure != "":
			t.Failed++
		case r.Pending:
			t.Pending++
		default:
			t.Passed++
		}
	}
	return t
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
	Skipped *struct{}     `xml:"skipped"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (c *junitCounts) add(r Result) {
	t := Count([]Result{r})
	c.Tests, c.Failures, c.Skipped = c.Tests+1, c.Failures+t.Failed, c.Skipped+t.Pending
}

// JUnit gives results as the XML that CI servers read, with a suite for each file.
func JUnit(results []Result) []byte {
	var report junitReport
	names := caseNames{}
	for i, r := range results {
		if i == 0 || results[i-1].File != r.File {
			report.Suites = append(report.Suites, junitSuite{Name: r.File})
		}
		suite := &report.Suites[len(report.Suites)-1]
		suite.Cases = append(suite.Cases, names.distinct(caseOf(r)))
		suite.add(r)
		report.add(r)
	}
	text, _ := xml.MarshalIndent(report, "", "  ") // these types always can be
	return fmt.Appendf(nil, "%s%s\n", xml.Header, text)
}

// caseNames counts the uses of each class and name, as XML has them.
type caseNames map[string]int

// distinct numbers a case whose name is taken, since CI servers would take the two for one.
func (uses caseNames) distinct(c junitCase) junitCase {
	key := func() string {
		text, _ := xml.Marshal([]string{c.Class, c.Name})
		return string(text)
	}
	for name, first := c.Name, key(); uses[key()] > 0; {
		uses[first]++
		c.Name = fmt.Sprintf("%s (%d)", name, uses[first])
	}
	uses[key()]++
	return c
}

func caseOf(r Result) junitCase {
	c := junitCase{Name: r.Title(), Class: withoutExtension(r.File), File: r.File, Line: r.Line, Time: fmt.Sprintf("%.4f", r.Took.Seconds())}
	if r.Failure != "" {
		lines := r.Report()
		c.Failure = &junitFailure{lines[0], strings.Join(lines, "\n")}
	} else if r.Pending {
		c.Skipped = &struct{}{}
	}
	return c
}
