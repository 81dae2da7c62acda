package tomldoc

// This file finds the ends of names, strings and bare words, and checks their
// spelling. What they mean is left to the library.

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	digitsPattern = `[0-9](_?[0-9])*`
	wholePattern  = `[+-]?(0|[1-9](_?[0-9])*)`
)

var (
	wholeNumber = regexp.MustCompile(
		`^(` + wholePattern + `|0x[0-9a-fA-F](_?[0-9a-fA-F])*|0o[0-7](_?[0-7])*|0b[01](_?[01])*)$`)
	realNumber = regexp.MustCompile(
		`^` + wholePattern + `(\.` + digitsPattern + `)?([eE][+-]?` + digitsPattern + `)?$`)
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNameByte(c byte) bool {
	return isDigit(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || c == '-'
}

// name reads one segment of a key.
func (s *scanner) name() (string, *mistake) {
	start := s.at
	if s.peek() != '"' && s.peek() != '\'' {
		for isNameByte(s.peek()) {
			s.at++
		}
		if s.at == start {
			return "", s.explainName()
		}
		return s.text[start:s.at], nil
	}
	if s.atTripleQuote() {
		return "", mistakeAt(start, "a name takes single or double quotes, not triple ones")
	}
	if m := s.quoted(); m != nil {
		return "", m
	}
	name := s.text[start+1 : s.at-1]
	if strings.Contains(name, `\`) {
		decoded, _ := decodeAlone(s.text[start:s.at]) // quoted has checked the escapes
		name, _ = decoded.(string)
	}
	return name, nil
}

func (s *scanner) atTripleQuote() bool {
	return strings.HasPrefix(s.rest(), `"""`) || strings.HasPrefix(s.rest(), `'''`)
}

// quoted reads a string of any of the four kinds.
func (s *scanner) quoted() *mistake {
	start, quote, multiline := s.at, s.peek(), s.atTripleQuote()
	closer := s.rest()[:1]
	if multiline {
		closer = s.rest()[:3]
	}
	s.at += len(closer)
	for !s.take(closer) {
		switch c := s.peek(); {
		case s.atEnd(), c == '\n' && !multiline:
			return s.explainOpenString(start, closer)
		case isControl(c):
			return s.strayCharacter(s.at)
		case c == '\\' && quote == '"':
			if m := s.escape(multiline); m != nil {
				return m
			}
		default:
			s.at++
		}
	}
	// Up to two quotes just before a triple one belong to the text.
	for extra := 0; multiline && extra < 2 && s.peek() == quote; extra++ {
		s.at++
	}
	return nil
}

func (s *scanner) escape(multiline bool) *mistake {
	start := s.at
	s.at++
	digits := 0
	switch s.peek() {
	case 'b', 't', 'n', 'f', 'r', 'e', '"', '\\':
		s.at++
		return nil
	case 'x':
		digits = 2
	case 'u':
		digits = 4
	case 'U':
		digits = 8
	}
	if digits > 0 && len(s.rest()) > digits {
		code, err := strconv.ParseUint(s.rest()[1:1+digits], 16, 31)
		if err == nil && utf8.ValidRune(rune(code)) {
			s.at += 1 + digits
			return nil
		}
	}
	if s.skipSpaces(); multiline && s.peek() == '\n' {
		return nil
	}
	return mistakeAt(start, `a backslash between double quotes starts an escape such as \n, and this is not one; `+
		`for a plain backslash write two, or use single quotes`)
}

// word reads a value that has no quotes or brackets.
func (s *scanner) word() *mistake {
	start := s.at
	for strings.IndexByte(" \t\n,]}#", s.peek()) < 0 {
		s.at++
	}
	word := s.text[start:s.at]
	switch word {
	case "true", "false", "inf", "+inf", "-inf", "nan", "+nan", "-nan":
		return nil
	}
	var err error
	switch {
	case wholeNumber.MatchString(word):
		_, err = strconv.ParseInt(word, 0, 64)
	case realNumber.MatchString(word):
		_, err = strconv.ParseFloat(word, 64)
	default:
		s.at = start
		return s.explainWord(word)
	}
	if err != nil {
		return &mistake{start, tooLarge(word)}
	}
	return nil
}
