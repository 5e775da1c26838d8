//! Downloading, with every hop checked and with limits of time and size.

use std::net::SocketAddr;
use std::time::Duration;

use notegraph_answer::{Code, Failure, Result};
use notegraph_llm::provider::{client_builder, ip_address};
use reqwest::header::{CONTENT_TYPE, HeaderName, LOCATION};
use reqwest::{Response, Url};

use super::address;
use crate::integrations::service::{body, unreachable};

const TIME: Duration = Duration::from_secs(30);
const BYTES: usize = 20 << 20;
const REDIRECTS: usize = 5;

pub(super) struct Download {
    /// Where the redirects ended.
    pub url: Url,
    /// In lower case, with its parameters.
    pub content_type: String,
    pub bytes: Vec<u8>,
}

pub(super) async fn download(url: &Url, allowed_hosts: &str) -> Result<Download> {
    download_within(TIME, url, allowed_hosts).await
}

/// The time covers every hop and the whole body, so a server cannot hold on by sending a little.
async fn download_within(time: Duration, url: &Url, allowed_hosts: &str) -> Result<Download> {
    tokio::time::timeout(time, follow(url.clone(), allowed_hosts))
        .await
        .unwrap_or_else(|_| {
            let message = format!("{url} took longer than {} s", time.as_secs_f32());
            Err(Failure::new(Code::Unreachable, message, "try again later"))
        })
}

async fn follow(mut url: Url, allowed_hosts: &str) -> Result<Download> {
    for _ in 0..=REDIRECTS {
        let response = get(&url, allowed_hosts).await?;
        let header = |name: HeaderName| {
            response
                .headers()
                .get(name)
                .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
        };
        let status = response.status();
        let content_type = header(CONTENT_TYPE).unwrap_or_default().to_lowercase();
        match header(LOCATION)
            .filter(|_| status.is_redirection())
            .and_then(|to| url.join(&to).ok())
        {
            Some(next) => url = address::parse(next.as_str())?,
            None if status.is_success() => {
                return Ok(Download {
                    url,
                    content_type,
                    bytes: body(response, BYTES).await?,
                });
            }
            None => {
                let hint = "check the address; a page that needs a login can be saved from a browser and imported as a file";
                return Err(Failure::new(
                    Code::PageRefused,
                    format!("{url} answers {status}"),
                    hint,
                ));
            }
        }
    }
    Err(Failure::new(
        Code::PageRefused,
        format!("{url} redirects more than {REDIRECTS} times"),
        "check the address",
    ))
}

/// The addresses of `url`'s host, if all are public or the person has named the host.
pub(super) async fn vet(url: &Url, allowed_hosts: &str) -> Result<Vec<SocketAddr>> {
    let host = url.host_str().unwrap_or_default();
    let port = url.port_or_known_default().unwrap_or_default();
    let addresses: Vec<SocketAddr> = match ip_address(url) {
        Some(ip) => vec![(ip, port).into()],
        None => tokio::net::lookup_host((host, port))
            .await
            .map(Iterator::collect)
            .map_err(|_| {
                Failure::new(
                    Code::Unreachable,
                    format!("cannot find {host}"),
                    "check the address and the connection",
                )
            })?,
    };
    if address::is_named(url, allowed_hosts)
        || addresses.iter().all(|to| address::is_public(to.ip()))
    {
        return Ok(addresses);
    }
    let hint = format!("if you mean it, add {host}:{port} to the setting web.allow_hosts");
    Err(Failure::new(
        Code::PrivateAddress,
        format!("{host} is on this machine or a private network"),
        hint,
    ))
}

/// Dials the addresses that were vetted, so that a name cannot lead elsewhere when asked again.
async fn get(url: &Url, allowed_hosts: &str) -> Result<Response> {
    let host = url.host_str().unwrap_or_default();
    let addresses = vet(url, allowed_hosts).await?;
    let client = client_builder(url, true)
        .resolve_to_addrs(host, &addresses)
        .build();
    let failed = |error| unreachable(host, error);
    client
        .map_err(failed)?
        .get(url.clone())
        .send()
        .await
        .map_err(failed)
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncWriteExt;
    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn a_silent_or_dripping_server_is_given_up() {
        for (start, drop) in [("", ""), ("HTTP/1.1 200 OK\r\n\r\n", "a")] {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            let host = listener.local_addr().unwrap().to_string();
            tokio::spawn(async move {
                let mut stream = listener.accept().await.unwrap().0;
                stream.readable().await.unwrap();
                stream.write_all(start.as_bytes()).await.unwrap();
                while stream.write_all(drop.as_bytes()).await.is_ok() {
                    tokio::time::sleep(Duration::from_millis(20)).await;
                }
            });
            let url = address::parse(&format!("http://{host}/")).unwrap();
            let failure = download_within(Duration::from_millis(250), &url, &host)
                .await
                .err()
                .unwrap();
            assert_eq!(failure.message, format!("{url} took longer than 0.25 s"));
        }
    }
}
