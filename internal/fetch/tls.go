package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"time"
)

// olderSuites adds RSA key exchange, which has no forward secrecy, to the usual suites.
var olderSuites = func() []uint16 {
	ids := []uint16{
		tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
		tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
	}
	for _, suite := range tls.CipherSuites() {
		ids = append(ids, suite.ID)
	}
	return ids
}()

const http1, http2 = "http/1.1", "h2"

// dialTLS opens a verified connection. What only a faulty server needs is tried after the usual handshake has failed:
// offered at once, RSA key exchange would be chosen by some servers that can do better.
func (c *Client) dialTLS(ctx context.Context, address string, protocols ...string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.limits.Headers) // a dial outlives the request that began it
	defer cancel()
	var fetched []*x509.Certificate
	config := &tls.Config{
		ServerName: host, NextProtos: protocols, ClientSessionCache: c.tlsSessions,
		// The verifier takes the place of crypto/tls's own, for resumed sessions too.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			return c.verifier.verify(host, state.PeerCertificates, fetched, time.Now())
		},
	}
	for {
		socket, err := c.dialer.dial(ctx, "tcp", address)
		if err != nil {
			return nil, err
		}
		conn := tls.Client(socket, config)
		if err = conn.HandshakeContext(ctx); err == nil {
			return conn, nil
		}
		_ = socket.Close()
		config = config.Clone()
		switch served := unknownIssuer(err); {
		case served != nil && fetched == nil:
			if fetched = c.missingIssuers(ctx, host, served); fetched == nil {
				return nil, err
			}
		case refusedHello(err) && config.CipherSuites == nil:
			config.CipherSuites, config.NextProtos = olderSuites, []string{http1} // HTTP/2 forbids them
		default:
			return nil, err
		}
	}
}

// refusedHello reports a handshake that the server ended with an alert or, as older ones do, by hanging up.
func refusedHello(err error) bool {
	op, failed := errors.AsType[*net.OpError](err)
	return failed && !op.Timeout() || errors.Is(err, io.EOF)
}

// unknownIssuer returns the server's certificates if the error is that they lead to no trusted root.
func unknownIssuer(err error) []*x509.Certificate {
	failed, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); unverified && unknown {
		return failed.UnverifiedCertificates
	}
	return nil
}
