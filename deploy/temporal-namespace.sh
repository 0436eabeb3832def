#!/bin/sh
# Creates the namespace "default" unless it exists, and waits until it can be used.
set -eu

for _ in $(seq 60); do
	# Counting goes through the server's cache of namespaces, which learns of a new one late.
	temporal workflow count --namespace default >/dev/null 2>&1 && exit 0
	temporal operator namespace create --namespace default --retention 72h || true
	sleep 2
done
echo "the namespace is still not usable: see the log of the temporal service" >&2
exit 1
