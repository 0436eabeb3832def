package dates

import (
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // so that every machine reads "Europe/Berlin" alike
)

// zoneNames lists, by hours east of Greenwich, the names that have one meaning in feeds.
// RFC 822 fixes the North American ones.
var zoneNames = map[float64]string{
	-10: "HST HAST", -9: "AKST HDT HADT", -8: "PST AKDT", -7: "MST PDT", -6: "CST MDT",
	-5: "EST CDT COT PET", -4: "EDT CLT VET BOT", -3.5: "NST", -3: "ADT BRT ART CLST UYT", -2.5: "NDT", -2: "BRST",
	0: "Z UT UTC GMT WET WEZ", 1: "CET MET MEZ WEST WESZ BST WAT", 2: "CEST CEDT MEST MESZ EET OEZ SAST CAT",
	3: "EEST EEDT OESZ MSK МСК EAT TRT IDT", 3.5: "IRST", 4: "MSD SAMT", 4.5: "IRDT AFT", 5: "PKT YEKT UZT",
	5.5: "SLST", 5.75: "NPT", 6: "OMST", 6.5: "MMT", 7: "WIB ICT KRAT NOVT",
	8: "AWST HKT SGT MYT PHT WITA IRKT", 9: "JST KST WIT AWDT YAKT", 9.5: "ACST",
	10: "AEST CHST PGT VLAT", 10.5: "ACDT", 11: "AEDT", 12: "NZST FJT", 13: "NZDT",
}

var (
	fixedZones = indexZones()
	// regions are names that leave summer time to the calendar.
	regions = map[string]string{
		"AT": "America/Halifax", "ET": "America/New_York", "CT": "America/Chicago",
		"MT": "America/Denver", "PT": "America/Los_Angeles", "AET": "Australia/Sydney",
	}
	// ambiguousZones each stand for zones that are hours apart; IST is India, Ireland and Israel.
	ambiguousZones = strings.Fields("IST AST GST SST AMT AMST ACT ECT WST")
	// offset matches "+02:00", "GMT+2" and "-0500 (EST)". The number outranks any name after it.
	offset   = regexp.MustCompile(`(?i)^(?:GMT|UTC|UT|Z)?\s*([+−-])\s?(\d{1,2}?)(?::?(\d\d))?(?:Z|\s+\pL+|\s*[(\[].*)?$`)
	ianaName = regexp.MustCompile(`^[A-Z][A-Za-z]+(?:/[A-Z][\w+-]+){1,2}$`)
)

func indexZones() map[string]*time.Location {
	index := map[string]*time.Location{"": time.UTC}
	for hours, names := range zoneNames {
		for name := range strings.FieldsSeq(names) {
			index[name] = time.FixedZone(name, int(hours*3600))
		}
	}
	return index
}

func parseZone(text, language string) (*time.Location, error) {
	if m := offset.FindStringSubmatch(text); m != nil {
		hours, minutes := number(m[2]), number(m[3])
		if hours > maxOffset || minutes > 59 {
			return nil, ErrUnreadable
		}
		if m[1] != "+" {
			hours, minutes = -hours, -minutes
		}
		return time.FixedZone("", hours*3600+minutes*60), nil
	}
	text = strings.Trim(text, "()[]")
	name := strings.ToUpper(text)
	switch {
	case name == "CST" && strings.HasPrefix(strings.ToLower(language), "zh"):
		return fixedZones["HKT"], nil
	case fixedZones[name] != nil:
		return fixedZones[name], nil
	case slices.Contains(ambiguousZones, name):
		return nil, ErrAmbiguousZone
	case regions[name] != "":
		text = regions[name]
	}
	if ianaName.MatchString(text) {
		if zone, err := time.LoadLocation(text); err == nil {
			return zone, nil
		}
	}
	return nil, ErrUnknownZone
}
