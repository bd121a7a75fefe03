//! The requests to a store, by way of the object_store crate.

mod aws;
mod aws_profile;
mod azure;
mod google;
mod messages;
mod pairs;
mod read;
pub mod runtime;
mod settings;
mod upload;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bineval_model::location::shown;
use bineval_model::parameter::STORAGE_OPTION;
use bineval_model::request::StorageOptions;
use object_store::aws::AmazonS3Builder;
use object_store::azure::MicrosoftAzureBuilder;
use object_store::gcp::GoogleCloudStorageBuilder;
use object_store::http::HttpBuilder;
use object_store::path::Path as Key;
use object_store::{ClientOptions, ObjectMeta, ObjectStore};

pub use self::messages::explain;
use self::settings::ClientSettings;
use crate::address::{Address, Service};
use crate::{Object, ObjectVersion, refusal};

/// A server that sends nothing for this long is asked again. There is no limit on a whole reply, which may be large.
const SILENCE: Duration = Duration::from_secs(30);

/// For one bucket, or one file on the web.
pub(crate) struct Client {
    store: Arc<dyn ObjectStore>,
    settings: ClientSettings,
}

impl Client {
    pub(crate) fn connect(address: &Address, options: &StorageOptions) -> io::Result<Self> {
        let settings = ClientSettings::gather(address, options)?;
        Ok(Self { store: build_store(address, &settings, SILENCE)?, settings })
    }
}

fn build_store(
    address: &Address,
    settings: &ClientSettings,
    silence: Duration,
) -> io::Result<Arc<dyn ObjectStore>> {
    // Plain HTTP is used only where a URL or an endpoint asks for it.
    let options = ClientOptions::new().with_timeout_disabled().with_read_timeout(silence).with_allow_http(
        settings.names_plain_http() || address.root.to_ascii_lowercase().starts_with("http:"),
    );
    // The builders have the same methods, but no trait.
    macro_rules! build {
        ($builder:ty) => {{
            let mut builder = <$builder>::new().with_url(&address.root).with_client_options(options);
            for (key, value) in settings.known_as() {
                builder = builder.with_config(key, value);
            }
            builder
                .with_retry(settings.retries.clone())
                .build()
                .map(|store| Arc::new(store) as Arc<dyn ObjectStore>)
        }};
    }
    let built = match address.service {
        Service::S3 => build!(AmazonS3Builder),
        Service::Google => build!(GoogleCloudStorageBuilder),
        Service::Azure => build!(MicrosoftAzureBuilder),
        Service::Web => build!(HttpBuilder),
    };
    built.map_err(|error| {
        refusal(format!("the store cannot be set up: {}", messages::cause(&error, settings)))
    })
}

impl Object {
    /// In one spelling for each file, and with no secret.
    pub fn location(&self) -> PathBuf {
        let Address { service, root, key } = &self.address;
        match service {
            Service::Web => shown(root.as_ref()).into(),
            Service::Azure => {
                format!("{}/{key}", azure::usual_root(root, &self.client.settings.pairs)).into()
            }
            Service::S3 | Service::Google => format!("{root}/{key}").into(),
        }
    }

    /// For a library that makes its own requests. Its errors must go through [`explain`].
    pub fn store(&self) -> Arc<dyn ObjectStore> {
        self.client.store.clone()
    }

    /// Runs a request on the runtime, and waits for it.
    fn request<T: Send + 'static, F: Future<Output = object_store::Result<T>> + Send + 'static>(
        &self,
        make: impl FnOnce(Arc<dyn ObjectStore>, Key) -> F,
    ) -> io::Result<object_store::Result<T>> {
        let key = Key::parse(&self.address.key)
            .map_err(|_| refusal("a key cannot have a control code, or a part that is empty, . or .."))?;
        runtime::wait_for(make(self.store(), key), &self.stores)
    }

    fn failure(&self, error: &object_store::Error) -> io::Error {
        messages::failure(error, &self.client.settings)
    }
}

fn no_credentials() -> io::Error {
    let message = format!(
        "there are no credentials. Set the cloud's usual variables or pass {STORAGE_OPTION}; a public bucket takes skip_signature=true"
    );
    io::Error::new(io::ErrorKind::PermissionDenied, message)
}

fn version_of(meta: &ObjectMeta) -> ObjectVersion {
    ObjectVersion {
        size: meta.size,
        // A reply without a time is given that of 1970.
        modified: Some(meta.last_modified.timestamp()).filter(|&seconds| seconds != 0),
        tag: meta.e_tag.clone(),
        generation: meta.version.clone(),
    }
}
