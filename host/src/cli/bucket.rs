//! The options that put large blobs in S3.

use std::env;

use clap::Args;
use postern_store::{Bucket, BucketUrl};

#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct BucketFlags {
    /// s3://BUCKET/PREFIX for large blobs, in place of the data folder. The AWS_* variables give the credentials
    #[arg(long, global = true, env = "POSTERN_BLOB_URL", value_name = "URL")]
    blob_url: Option<BucketUrl>,
    /// The S3 server [default: AWS_ENDPOINT_URL, or else Amazon's]
    #[arg(long, global = true, env = "POSTERN_S3_ENDPOINT", value_name = "URL", hide_short_help = true)]
    s3_endpoint: Option<String>,
    /// The bucket's region [default: AWS_REGION, or else us-east-1]
    #[arg(long, global = true, env = "POSTERN_S3_REGION", value_name = "NAME", hide_short_help = true)]
    s3_region: Option<String>,
    /// Without keys for S3, ask for those of this machine's, task's or pod's AWS role
    #[arg(long, global = true, env = "POSTERN_S3_MACHINE_ROLE", hide_short_help = true)]
    s3_machine_role: bool,
}

impl BucketFlags {
    pub fn bucket(&self) -> postern_store::Result<Option<Bucket>> {
        let Some(url) = &self.blob_url else { return Ok(None) };
        let inherited =
            env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let flags = [("AWS_ENDPOINT_URL_S3", &self.s3_endpoint), ("AWS_REGION", &self.s3_region)];
        let flags = flags.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value.clone()?)));
        Bucket::new(url.clone(), &Vec::from_iter(inherited.chain(flags)), self.s3_machine_role).map(Some)
    }
}
