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

func countsOf(results []Result) junitCounts {
	t := Count(results)
	return junitCounts{Tests: len(results), Failures: t.Failed, Skipped: t.Pending}
}

// JUnit gives results as the XML that CI servers read, with a suite for each file.
func JUnit(results []Result) []byte {
	report := junitReport{junitCounts: countsOf(results)}
	first := 0
	for i, r := range results {
		if i+1 < len(results) && results[i+1].File == r.File {
			continue
		}
		ofFile := results[first : i+1]
		suite := junitSuite{Name: r.File, junitCounts: countsOf(ofFile)}
		for _, r := range ofFile {
			suite.Cases = append(suite.Cases, caseOf(r))
		}
		report.Suites, first = append(report.Suites, suite), i+1
	}
	text, _ := xml.MarshalIndent(report, "", "  ") // these types always can be
	return fmt.Appendf(nil, "%s%s\n", xml.Header, text)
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
