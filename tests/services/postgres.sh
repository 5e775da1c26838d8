#!/usr/bin/env bash
# Runs a command beside real PostgreSQL with pgvector: the shards `a` and `b`, and `replica`, which follows `b`.
#
#   tests/services/postgres.sh cargo test --test index --test engine    # the common suite, on this store
#   tests/services/postgres.sh cargo test --test cli postgres -- --ignored --test-threads 1
#
# It needs micromamba, openssl and Python, and removes all that it made. The command gets the shards' address
# in NOTEGRAPH_TEST_STORE, and in NOTEGRAPH_TEST_POSTGRES a folder with `ca.pem` and a `NAME.port` for each
# server. It may call this script again with `crash NAME`, `start NAME` or `sql NAME STATEMENT`.
set -euo pipefail

dir=${NOTEGRAPH_TEST_POSTGRES:-}
# PostgreSQL refuses to run as root.
owner=()
[ "$(id -u)" != 0 ] || owner=(setpriv --reuid=nobody --regid=nogroup --clear-groups)

pg() { (cd "$dir" && "${owner[@]}" "$dir/pg/bin/$1" "${@:2}"); }
start() { pg pg_ctl -s -w -D "$dir/$1" -l "$dir/$1.log" -o "-p $(cat "$dir/$1.port")" start; }
crash() { pg pg_ctl -s -w -D "$dir/$1" -m immediate stop; }
sql() { pg psql -XAtq -v ON_ERROR_STOP=1 -h "$dir" -p "$(cat "$dir/$1.port")" -U postgres -d "${3:-notes}" -c "$2"; }

case $1 in start | crash | sql)
    "$@"
    exit
    ;;
esac

dir=$(mktemp -d)
finish() {
    for name in replica b a; do [ ! -f "$dir/$name/postmaster.pid" ] || crash $name || true; done
    rm -rf "$dir"
}
trap finish EXIT
micromamba create -qy -p "$dir/pg" -c conda-forge postgresql=18.6 pgvector=0.8.1 >/dev/null

certify() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "$@" 2>/dev/null; }
certify -subj /CN=authority -keyout "$dir/ca.key" -out "$dir/ca.pem"
certify -subj /CN=localhost -keyout "$dir/a.key" -out "$dir/a.pem" -CA "$dir/ca.pem" -CAkey "$dir/ca.key" \
    -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE
certify -subj /CN=localhost -keyout "$dir/b.key" -out "$dir/b.pem"
for name in a b replica; do
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])' >"$dir/$name.port"
done
[ "$(id -u)" != 0 ] || chown nobody "$dir" "$dir"/*.key

password=kiln-7f3a
for name in a b; do
    pg initdb -D "$dir/$name" -U postgres --auth-local=trust --auth-host=scram-sha-256 --no-sync >/dev/null
    cat >>"$dir/$name/postgresql.conf" <<EOF
listen_addresses = '127.0.0.1'
unix_socket_directories = '$dir'
shared_buffers = 512MB
ssl = on
ssl_cert_file = '$dir/$name.pem'
ssl_key_file = '$dir/$name.key'
EOF
    start $name
    sql $name "CREATE ROLE notegraph LOGIN PASSWORD '$password'" postgres
    # `bare` is left without the extension.
    for database in notes bare; do sql $name "CREATE DATABASE $database OWNER notegraph" postgres; done
    sql $name 'CREATE EXTENSION vector'
done
pg pg_basebackup -h "$dir" -p "$(cat "$dir/b.port")" -U postgres -D "$dir/replica" -R -c fast --no-sync
start replica

address() { echo "postgres://notegraph:$password@127.0.0.1:$(cat "$dir/$1.port")/notes"; }
NOTEGRAPH_TEST_POSTGRES=$dir NOTEGRAPH_TEST_STORE="$(address a) $(address b)" "$@"
