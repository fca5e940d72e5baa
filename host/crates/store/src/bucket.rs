//! An S3 bucket, for the large blobs of several nodes.

use std::{fmt, str::FromStr, sync::Arc, time::Duration};

use object_store::{
    ClientOptions, ObjectStore, RetryConfig,
    aws::{AmazonS3Builder, AmazonS3ConfigKey as Key},
    path::Path,
    prefix::PrefixStore,
};

use crate::{Error, Result};

/// For one request, which can carry 200 MB.
const TRANSFER: Duration = Duration::from_mins(2);
/// After this long, a failed request is not tried again.
const PATIENCE: Duration = Duration::from_secs(15);
/// Few, as a sender waits for them. Senders and jobs come back by themselves.
const RETRIES: usize = 3;

/// `s3://BUCKET/PREFIX`.
#[derive(Debug, Clone)]
pub struct BucketUrl {
    name: String,
    prefix: Path,
}

impl FromStr for BucketUrl {
    type Err = String;

    fn from_str(typed: &str) -> std::result::Result<Self, String> {
        let rest = typed.strip_prefix("s3://").ok_or("write it like s3://BUCKET/PREFIX")?;
        let (name, prefix) = rest.split_once('/').unwrap_or((rest, ""));
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c)) {
            return Err("a bucket's name has only letters, digits and - . _; the server goes in --s3-endpoint".into());
        }
        Ok(Self { name: name.to_owned(), prefix: Path::parse(prefix).map_err(|error| error.to_string())? })
    }
}

impl fmt::Display for BucketUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(format!("s3://{}/{}", self.name, self.prefix).trim_end_matches('/'))
    }
}

#[derive(Clone)]
pub struct Bucket {
    pub(crate) url: BucketUrl,
    client: Arc<dyn ObjectStore>,
}

impl Bucket {
    /// Takes the `AWS_*` ones among `variables`, of which a later one wins. It contacts nothing yet.
    ///
    /// Without keys the client would ask the machine's metadata service for a role's, so that needs `has_machine_role`.
    pub fn new(url: BucketUrl, variables: &[(String, String)], has_machine_role: bool) -> Result<Self> {
        let retry = RetryConfig { max_retries: RETRIES, retry_timeout: PATIENCE, ..RetryConfig::default() };
        let options = ClientOptions::new().with_timeout(TRANSFER);
        let mut builder = AmazonS3Builder::new().with_client_options(options).with_retry(retry);
        for (name, value) in variables.iter().filter(|(name, value)| name.starts_with("AWS_") && !value.is_empty()) {
            if let Ok(key) = name.to_ascii_lowercase().parse() {
                builder = builder.with_config(key, value);
            }
        }
        let has_keys =
            [Key::AccessKeyId, Key::SecretAccessKey].iter().all(|key| builder.get_config_value(key).is_some());
        if !has_keys && !has_machine_role {
            return Err(Error::BlobStore(format!(
                "{url} needs credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or pass --s3-machine-role"
            )));
        }
        if let Some(endpoint) = builder.get_config_value(&Key::S3Endpoint).or(builder.get_config_value(&Key::Endpoint))
        {
            let parsed = url::Url::parse(&endpoint).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
            let advice =
                || Error::BlobStore(format!("the S3 endpoint {endpoint:?} is no URL such as https://s3.example.com"));
            let parsed = parsed.ok_or_else(advice)?;
            builder = builder.with_allow_http(parsed.scheme() == "http").with_config(Key::S3Endpoint, parsed);
        }
        install_tls_provider();
        Ok(Self { client: Arc::new(builder.with_bucket_name(&url.name).build()?), url })
    }

    /// Each deployment has a folder of its own, so that none can sweep another's objects.
    pub(crate) fn folder_of(&self, deployment: &str) -> Arc<dyn ObjectStore> {
        let folder = Path::from_iter(self.url.prefix.parts().chain([deployment.into()]));
        Arc::new(PrefixStore::new(self.client.clone(), folder))
    }
}

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but all else here uses it too")]
fn install_tls_provider() {
    // An error means that there is one already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}
