//! The setting that names the servers: one `postgres://` address for each shard.

use std::net::IpAddr;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use url::Url;

use crate::error::store::{Result, StoreError};

/// How far a connection is protected, under the names of libpq's `sslmode`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Protection {
    Disable,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

/// How to reach one server. It has no `Debug`, which would show the password.
#[derive(Clone)]
pub(super) struct Address {
    pub host: String,
    pub port: u16,
    pub database: String,
    pub user: String,
    pub password: Option<Vec<u8>>,
    /// The file of the certificates to trust, in place of the system's.
    pub roots: Option<PathBuf>,
    protection: Option<Protection>,
}

impl Address {
    /// Notes go over this connection, so off this machine it is verified unless the address says otherwise.
    pub fn protection(&self) -> Protection {
        let is_local = self.host == "localhost"
            || self.host.starts_with('/')
            || self.host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
        match (self.protection, &self.roots) {
            (None, None) if is_local => Protection::Prefer,
            (None, _) => Protection::VerifyFull,
            (Some(Protection::Require), Some(_)) => Protection::VerifyCa,
            (Some(chosen), _) => chosen,
        }
    }

    /// What names the server in messages.
    pub fn name(&self) -> String {
        format!("{}:{}/{}", self.host, self.port, self.database)
    }
}

/// The shards of a store, each a primary and its replicas.
#[derive(Clone)]
pub struct Addresses(pub(super) Vec<(Address, Vec<Address>)>);

impl Addresses {
    /// Reads the setting. `None` stands for the embedded store.
    pub fn parse(setting: &str) -> Result<Option<Self>> {
        if matches!(setting.trim(), "" | "embedded") {
            return Ok(None);
        }
        let shards = setting
            .split_whitespace()
            .map(shard)
            .collect::<Result<Vec<_>>>()?;
        let mut names: Vec<_> = shards.iter().map(|(primary, _)| primary.name()).collect();
        names.sort();
        if names.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(StoreError::address("names one database twice"));
        }
        Ok(Some(Self(shards)))
    }

    /// The primaries, without users and passwords.
    pub fn name(&self) -> String {
        self.0
            .iter()
            .map(|(primary, _)| primary.name())
            .collect::<Vec<_>>()
            .join(" ")
    }
}

fn shard(text: &str) -> Result<(Address, Vec<Address>)> {
    let url = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "postgres" | "postgresql"));
    // A later `@` means that a password was cut short, and its rest would be shown as host or database.
    let is_whole =
        |url: &Url| !url[url::Position::BeforePath..].contains('@') && url.fragment().is_none();
    let url = url
        .filter(is_whole)
        .ok_or_else(|| StoreError::address("is not a postgres:// address"))?;
    let mut primary = Address {
        host: host_of(&url),
        port: url.port().unwrap_or(5432),
        database: decoded(url.path().trim_start_matches('/')),
        user: decoded(url.username()),
        password: url
            .password()
            .map(|password| percent_decode_str(password).collect()),
        roots: None,
        protection: None,
    };
    let mut replicas = Vec::new();
    for pair in url
        .query()
        .unwrap_or_default()
        .split('&')
        .filter(|pair| !pair.is_empty())
    {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        match name {
            "host" => primary.host = decoded(value),
            "user" => primary.user = decoded(value),
            "password" => primary.password = Some(percent_decode_str(value).collect()),
            "sslmode" => primary.protection = Some(protection(value)?),
            "sslrootcert" if value == "system" => primary.protection = Some(Protection::VerifyFull),
            "sslrootcert" => primary.roots = Some(decoded(value).into()),
            "replica" => replicas.push(value),
            _ => {
                let known = "host, user, password, sslmode, sslrootcert and replica";
                return Err(StoreError::address(format!(
                    "has a parameter other than {known}"
                )));
            }
        }
    }
    if primary.host.is_empty() || primary.database.is_empty() {
        return Err(StoreError::address("lacks its host or its database"));
    }
    let from_environment = || std::env::var("PGPASSWORD").ok().map(String::into_bytes);
    primary.password = primary.password.or_else(from_environment);
    let replica = |text: &str| {
        let url = Url::parse(&format!("postgres://{text}"))
            .ok()
            .filter(|url| url.has_host());
        let url =
            url.ok_or_else(|| StoreError::address("has a replica that is not HOST or HOST:PORT"))?;
        Ok(Address {
            host: host_of(&url),
            port: url.port().unwrap_or(primary.port),
            ..primary.clone()
        })
    };
    let replicas = replicas.into_iter().map(replica).collect::<Result<_>>()?;
    Ok((primary, replicas))
}

fn protection(mode: &str) -> Result<Protection> {
    Ok(match mode {
        "disable" => Protection::Disable,
        "prefer" => Protection::Prefer,
        "require" => Protection::Require,
        "verify-ca" => Protection::VerifyCa,
        "verify-full" => Protection::VerifyFull,
        _ => {
            let known = "disable, prefer, require, verify-ca and verify-full";
            return Err(StoreError::address(format!(
                "has an sslmode other than {known}"
            )));
        }
    })
}

fn host_of(url: &Url) -> String {
    decoded(url.host_str().unwrap_or_default().trim_matches(['[', ']']))
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first(setting: &str) -> (Address, Vec<Address>) {
        Addresses::parse(setting).unwrap().unwrap().0.remove(0)
    }

    #[test]
    fn an_address_gives_its_parts_and_its_replicas() {
        let (primary, replicas) =
            first(" postgresql://ana:p@ss%2F1@[::1]:6000/my%20notes?replica=b.example\n");
        assert_eq!(
            (primary.name().as_str(), primary.user.as_str()),
            ("::1:6000/my notes", "ana")
        );
        assert_eq!(primary.password.unwrap(), b"p@ss/1");
        assert_eq!(replicas[0].name(), "b.example:6000/my notes");
    }

    #[test]
    fn only_this_machine_goes_unverified_by_default() {
        for (setting, wanted) in [
            ("postgres://localhost/n", Protection::Prefer),
            ("postgres:///n?host=/run/postgresql", Protection::Prefer),
            ("postgres://db.example/n", Protection::VerifyFull),
            ("postgres://127.0.0.1.example/n", Protection::VerifyFull),
            (
                "postgres://localhost/n?sslrootcert=ca.pem",
                Protection::VerifyFull,
            ),
            (
                "postgres://db.example/n?sslmode=require&sslrootcert=ca.pem",
                Protection::VerifyCa,
            ),
        ] {
            assert_eq!(first(setting).0.protection(), wanted, "{setting}");
        }
        assert_eq!(
            first("postgres://localhost/n?replica=db.example").1[0].protection(),
            Protection::VerifyFull
        );
    }

    #[test]
    fn a_mistyped_address_is_refused_without_a_word_of_its_password() {
        for mark in ["/", "?", "#", " "] {
            for password in [
                format!("123{mark}hunter"),
                format!("hunter{mark}x"),
                format!("a@hunter{mark}x"),
            ] {
                let error = Addresses::parse(&format!("postgres://ana:{password}@db/n"))
                    .err()
                    .expect(&password);
                assert!(
                    error.code() == "store_address" && !error.to_string().contains("hunter"),
                    "{error}"
                );
            }
        }
        for setting in [
            "host=db password=hunter",
            "mysql://db/n",
            "postgres://db",
            "postgres://a/n postgres://a/n",
        ] {
            assert!(
                !Addresses::parse(setting)
                    .err()
                    .expect(setting)
                    .to_string()
                    .contains("hunter")
            );
        }
    }
}
