//! Fetching over HTTPS, from a server whose certificate the test makes with `openssl`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::{assert_has, set};
use crate::harness::{Ran, Sandbox};

/// A self-signed certificate for `localhost`. Its key is beside it.
fn certificate(folder: &Path, name: &str) -> PathBuf {
    let arguments = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -keyout {name}.key -out {name}.pem \
         -addext subjectAltName=DNS:localhost -addext basicConstraints=critical,CA:FALSE"
    );
    let made = Command::new("openssl")
        .args(arguments.split(' '))
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(made.status.success(), "{made:?}");
    folder.join(format!("{name}.pem"))
}

#[test]
fn a_page_is_fetched_only_from_a_server_that_proves_its_name() {
    let (sandbox, folder) = (Sandbox::new(&[]), tempfile::tempdir().unwrap());
    let [own, other] = ["own", "other"].map(|name| certificate(folder.path(), name));
    let key = PrivateKeyDer::from_pem_file(own.with_extension("key")).unwrap();
    let chain = vec![CertificateDer::from_pem_file(&own).unwrap()];
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let builder = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap();
    let config = Arc::new(
        builder
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .unwrap(),
    );
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let server = std::thread::spawn(move || {
        let answer = |socket| {
            let mut stream =
                StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            BufReader::new(&mut stream)
                .lines()
                .map_while(Result::ok)
                .find(String::is_empty)?;
            stream
                .write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 11\r\n\r\nSalt melts.")
                .ok()
        };
        listener
            .incoming()
            .take(3)
            .flatten()
            .filter_map(answer)
            .count()
    });
    set(
        &sandbox,
        "web.allow_hosts",
        &format!("localhost:{port}, 127.0.0.1:{port}"),
    );
    let fetch = |host: &str, trusted: &Path| {
        let mut command = sandbox.command(&["web", "fetch", &format!("https://{host}:{port}/")]);
        command.env("SSL_CERT_FILE", trusted);
        Ran::of(command, "")
    };
    assert_has(
        &fetch("localhost", &other).stderr,
        &["error[unreachable]", "UnknownIssuer"],
    );
    assert_has(
        &fetch("127.0.0.1", &own).stderr,
        &["error[unreachable]", "not valid for name"],
    );
    assert_eq!(fetch("localhost", &own).stdout, "Salt melts.\n");
    assert_eq!(
        server.join().unwrap(),
        1,
        "no request goes to a server that is not trusted"
    );
}
