// Package cbu checks the addresses of Argentine bank accounts: the CBU, the CVU, which has the same form, and the alias.
package cbu

import (
	"errors"
	"fmt"
	"regexp"
)

// A CBU is two blocks, and each ends in a check digit. The first names the bank and its branch.
const (
	length      = 22
	firstLength = 8
)

// What can be wrong with a CBU or CVU.
var (
	ErrLength     = errors.New("not 22 digits")
	ErrCheckDigit = errors.New("wrong check digit")
)

var (
	numberForm = regexp.MustCompile(`^[0-9]{22}$`)
	aliasForm  = regexp.MustCompile(`^[A-Za-z0-9.-]{6,20}$`)
	letter     = regexp.MustCompile(`[A-Za-z]`)
)

// Check returns nil for a valid CBU or CVU.
func Check(number string) error {
	if !numberForm.MatchString(number) {
		return ErrLength
	}
	if number != withCheckDigit(number[:firstLength-1])+withCheckDigit(number[firstLength:length-1]) {
		return ErrCheckDigit
	}
	return nil
}

// IsAlias reports whether text has 6 to 20 letters, digits, points and hyphens. It
// needs a letter, so that an account's number or a part of a CBU cannot pass for one.
func IsAlias(text string) bool { return aliasForm.MatchString(text) && letter.MatchString(text) }

// New returns the CBU of an account of up to 13 digits, at a bank and branch of up to 7.
func New(branch, account int64) string {
	return withCheckDigit(fmt.Sprintf("%07d", branch)) + withCheckDigit(fmt.Sprintf("%013d", account))
}

func withCheckDigit(digits string) string {
	weightsFromRight := [...]int{3, 1, 7, 9}
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		sum += digit * weightsFromRight[i%len(weightsFromRight)]
	}
	return fmt.Sprint(digits, (10-sum%10)%10)
}
