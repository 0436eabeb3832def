package dates

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// monthNames holds the months in English, German, French, Spanish, Italian, Portuguese, Dutch, the Nordic
// languages, Polish, Hungarian, Turkish and Russian. Any start of three letters or more names the month too.
var monthNames = [12]string{
	"january januar jänner janvier enero gennaio janeiro januari stycznia január ocak января январь",
	"february februar février fevrier febrero febbraio fevereiro februari lutego február şubat февраля февраль",
	"march märz maerz mrz mär mars marzo março maart mrt marts marca március mart марта",
	"april avril abril aprile kwietnia április nisan апреля апрель",
	"may mai mayo maggio maio mei maj maja május mayıs мая май",
	"june juni juin junio giugno junho czerwca június haziran июня июнь",
	"july juli juillet julio luglio julho lipca július temmuz июля июль",
	"august août aout agosto augustus augusti sierpnia augusztus ağustos августа",
	"september septembre septiembre settembre setembro września szeptember eylül сентября сентябрь",
	"october oktober octobre octubre ottobre outubro października október ekim октября октябрь",
	"november novembre noviembre novembro listopada kasım ноября ноябрь",
	"december dezember décembre decembre diciembre dicembre dezembro desember grudnia aralık декабря декабрь",
}

var (
	// months maps a name to its month, or to 0 where it could be two ("jui").
	months = indexMonths()
	// fillers are the words that stand between the parts of a date.
	fillers = strings.Fields("t st nd rd th er of at de del um à a às as alle om kl r г в 年 月 日 년 월 일")
	parts   = regexp.MustCompile(`\d+|\pL+`)
	dotted  = regexp.MustCompile(`\d\. ?\d+\. ?\d`)
)

func indexMonths() map[string]int {
	index := map[string]int{}
	for i, names := range monthNames {
		for name := range strings.FieldsSeq(names) {
			for letters, n := []rune(name), 3; n <= len(letters); n++ {
				start := string(letters[:n])
				if other, taken := index[start]; taken && other != i+1 {
					index[start] = 0
				} else {
					index[start] = i + 1
				}
			}
		}
	}
	return index
}

// parseDay reads a calendar day, and returns its start in UTC.
func parseDay(text string) (time.Time, error) {
	var numbers []string
	month := 0
	for _, part := range parts.FindAllString(strings.ToLower(text), -1) {
		switch {
		case part[0] <= '9':
			numbers = append(numbers, part)
		case months[part] != 0: // the last one counts, since "mar" is also a Tuesday in much of Europe
			month = months[part]
		case len(numbers) > 0 && !slices.Contains(fillers, part): // a word before the numbers is a weekday
			return time.Time{}, ErrUnreadable
		}
	}
	year, month, day, err := arrange(numbers, month, dotted.MatchString(text))
	if err != nil {
		return time.Time{}, err
	}
	y := number(year)
	if len(year) == 2 { // as RFC 5322 reads it
		y = 1950 + (y+50)%100
	}
	t := time.Date(y, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if len(year) != 2 && len(year) != 4 || int(t.Month()) != month || t.Day() != day || t.Year() != y {
		return time.Time{}, ErrUnreadable
	}
	return t, nil
}

// arrange says which number is which. named is the month if a word gave it.
func arrange(n []string, named int, dayFirst bool) (year string, month, day int, err error) {
	yearFirst := len(n) > 0 && len(n[0]) == 4
	switch {
	case named != 0 && len(n) == 2 && yearFirst:
		return n[0], named, number(n[1]), nil
	case named != 0 && len(n) == 2:
		return n[1], named, number(n[0]), nil
	case named == 0 && len(n) == 2 && yearFirst:
		return n[0], number(n[1]), 1, nil
	case named != 0 || len(n) != 3:
		return "", 0, 0, ErrUnreadable
	case yearFirst:
		return n[0], number(n[1]), number(n[2]), nil
	}
	switch a, b := number(n[0]), number(n[1]); {
	case len(n[0]) > 2:
		return "", 0, 0, ErrUnreadable
	case dayFirst && b <= 12:
		return n[2], b, a, nil
	case len(n[2]) != 4: // even the year could be at either end
	case a > 12 || a == b:
		return n[2], b, a, nil
	case b > 12:
		return n[2], a, b, nil
	}
	return "", 0, 0, ErrAmbiguous
}
