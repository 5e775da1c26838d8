//! Checks a server's certificate as far as its address asks.

use std::sync::Arc;

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{
    WebPkiSupportedAlgorithms, aws_lc_rs, verify_tls12_signature, verify_tls13_signature,
};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::address::{Address, Protection};

pub(super) fn connector(
    address: &Address,
) -> Result<MakeRustlsConnect, Box<dyn std::error::Error>> {
    let (provider, protection) = (
        Arc::new(aws_lc_rs::default_provider()),
        address.protection(),
    );
    let mut named = Vec::new();
    let chain: Option<Arc<dyn ServerCertVerifier>> = match &address.roots {
        _ if protection < Protection::VerifyCa => None,
        None => Some(Arc::new(rustls_platform_verifier::Verifier::new(
            provider.clone(),
        )?)),
        Some(file) => {
            let read = CertificateDer::pem_file_iter(file).and_then(Iterator::collect);
            named = read.map_err(|error| format!("cannot read {}: {error}", file.display()))?;
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(named.iter().cloned());
            Some(
                WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone())
                    .build()?,
            )
        }
    };
    let check = Check {
        chain,
        named,
        protection,
        algorithms: provider.signature_verification_algorithms,
    };
    let config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(check))
        .with_no_client_auth();
    Ok(MakeRustlsConnect::new(config))
}

#[derive(Debug)]
struct Check {
    /// Without one, the connection is encrypted but the server could be any.
    chain: Option<Arc<dyn ServerCertVerifier>>,
    /// The certificates in the user's file. PostgreSQL's manual has a server sign its own, which no chain allows.
    named: Vec<CertificateDer<'static>>,
    protection: Protection,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Check {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        use CertificateError::{NotValidForName, NotValidForNameContext};
        let chain = self.chain.as_ref().filter(|_| !self.named.contains(own));
        match chain.map(|chain| chain.verify_server_cert(own, intermediates, name, ocsp, now)) {
            Some(Err(Error::InvalidCertificate(
                NotValidForName | NotValidForNameContext { .. },
            ))) if self.protection == Protection::VerifyCa => Ok(ServerCertVerified::assertion()),
            verdict => verdict.unwrap_or(Ok(ServerCertVerified::assertion())),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
