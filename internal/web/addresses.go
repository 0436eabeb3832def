package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"time"
)

// addressList has the shape that Google's and Cloudflare's lists of crawlers' addresses have.
type addressList struct {
	CreationTime time.Time `json:"creationTime"`
	Prefixes     []prefix  `json:"prefixes"`
}

type prefix struct {
	IPv4 string `json:"ipv4Prefix,omitempty"`
	IPv6 string `json:"ipv6Prefix,omitempty"`
}

const addressCaching = "public, max-age=300"

func (s *site) addressesJSON(w http.ResponseWriter, r *http.Request) error {
	addresses, err := s.store.Addresses(r.Context())
	if err != nil {
		return err
	}
	list := addressList{s.Feeds.Now().UTC().Truncate(time.Second), []prefix{}}
	for _, a := range addresses {
		ip, err := netip.ParseAddr(a.Address)
		if err != nil {
			return fmt.Errorf("list the static addresses: %w", err)
		}
		ip = ip.Unmap()
		if single := netip.PrefixFrom(ip, ip.BitLen()).String(); ip.Is4() {
			list.Prefixes = append(list.Prefixes, prefix{IPv4: single})
		} else {
			list.Prefixes = append(list.Prefixes, prefix{IPv6: single})
		}
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", addressCaching)
	_ = json.NewEncoder(w).Encode(list) // fails only if the client has left
	return nil
}

func (s *site) addressesText(w http.ResponseWriter, r *http.Request) error {
	addresses, err := s.store.Addresses(r.Context())
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Cache-Control", addressCaching)
	for _, a := range addresses {
		_, _ = fmt.Fprintln(w, a.Address)
	}
	return nil
}
