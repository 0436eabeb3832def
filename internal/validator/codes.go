package validator

// Code names a kind of finding.
type Code string
