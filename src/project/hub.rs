//! Finds a pretrained model: in a folder, in Hugging Face's cache, or else by downloading it into that cache.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use ring::digest;
use ureq::config::RedirectAuthHeaders;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, RequestBuilder};

use super::Progress;
use super::writing::draft;
use crate::diagnostic::{Diagnostic, Origin};
use crate::encoder::{Depth, Encoder, FILES};

const MOST_REDIRECTS: usize = 5;

type Outcome<T> = Result<T, Box<dyn Error>>;

pub struct Hub {
    cache: PathBuf,
    endpoint: String,
    token: Option<String>,
    token_file: PathBuf,
    pub(super) offline: bool,
    progress: Progress,
    timeout: Duration,
}

/// What the hub says of a file before it is fetched.
struct Listing {
    commit: String,
    etag: String,
    size: Option<u64>,
}

impl Hub {
    pub fn from_environment(progress: Progress) -> Self {
        Self::new(progress, |name| std::env::var(name).ok().filter(|value| !value.is_empty()))
    }

    fn new(progress: Progress, variable: impl Fn(&str) -> Option<String>) -> Self {
        let user = std::env::home_dir().unwrap_or_default();
        let path =
            |name| variable(name).map(|path| path.strip_prefix("~/").map_or((&path).into(), |rest| user.join(rest)));
        let is_on =
            |name| variable(name).is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()));
        let home = path("HF_HOME")
            .unwrap_or_else(|| path("XDG_CACHE_HOME").unwrap_or(user.join(".cache")).join("huggingface"));
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse::<u32>().ok());
        Self {
            cache: path("HF_HUB_CACHE").or_else(|| path("HUGGINGFACE_HUB_CACHE")).unwrap_or(home.join("hub")),
            endpoint: variable("HF_ENDPOINT")
                .as_deref()
                .unwrap_or("https://huggingface.co")
                .trim_end_matches('/')
                .into(),
            token: variable("HF_TOKEN"),
            token_file: path("HF_TOKEN_PATH").unwrap_or(home.join("token")),
            offline: is_on("HF_HUB_OFFLINE"),
            progress: if is_on("HF_HUB_DISABLE_PROGRESS_BARS") { Arc::new(|_| {}) } else { progress },
            timeout: Duration::from_secs(seconds.unwrap_or(30).into()),
        }
    }

    /// `model` is a name on the hub, or a folder: relative to `project` if it is there.
    pub fn load(&self, model: &str, project: Option<&Path>, depth: Depth) -> Result<Encoder, Diagnostic> {
        let folder = self.folder(model, project)?;
        let [config, tokenizer, weights] = FILES.map(|file| {
            map(&folder.join(file)).map_err(|error| {
                Diagnostic::error(Origin::file(format!("{model}/{file}")), format!("cannot read it: {error}"))
                    .with_help(format!("a model's folder holds {}", FILES.join(", ")))
            })
        });
        Encoder::read(model, &[config?, tokenizer?, weights?], depth)
    }

    fn folder(&self, model: &str, project: Option<&Path>) -> Result<PathBuf, Diagnostic> {
        let folders = project.map(|project| project.join(model)).into_iter().chain([model.into()]);
        if let Some(folder) = folders.into_iter().find(|folder| folder.is_dir()) {
            return Ok(folder);
        }
        let failure = |message: String, help: &str| Diagnostic::error(Origin::file(model), message).with_help(help);
        if !is_model_name(model) {
            let help = "set encoder_model to a folder, or to a name such as sentence-transformers/all-MiniLM-L6-v2";
            return Err(failure("this is neither a folder nor a model's name".into(), help));
        }
        let repository = self.cache.join(format!("models--{}", model.replace('/', "--")));
        let cached = fs::read_to_string(repository.join("refs/main"))
            .map(|commit| repository.join("snapshots").join(commit.trim()));
        match cached {
            Ok(snapshot) if FILES.iter().all(|file| snapshot.join(file).is_file()) => Ok(snapshot),
            _ if self.offline => Err(failure(
                format!("the model is not in {}, and HF_HUB_OFFLINE is set", self.cache.display()),
                "unset HF_HUB_OFFLINE once, or set encoder_model to a folder",
            )),
            _ => self.download(model, &repository).inspect(|_| (self.progress)("")).map_err(|error| {
                (self.progress)("");
                let help = "check the name and the connection and try again, or set encoder_model to a folder";
                failure(format!("cannot download the model from {}: {error}", self.endpoint), help)
            }),
        }
    }

    /// Fills a snapshot in the layout that Hugging Face's own clients share.
    fn download(&self, model: &str, repository: &Path) -> Outcome<PathBuf> {
        let (agent, mut revision) = (self.agent(), String::from("main"));
        for file in FILES {
            let url = |revision: &str| format!("{}/{model}/resolve/{revision}/{file}", self.endpoint);
            let listing = self.list(&agent, url(&revision)).map_err(|error| format!("{file}: {error}"))?;
            revision.clone_from(&listing.commit);
            let (blob, snapshot) =
                (repository.join("blobs").join(&listing.etag), repository.join("snapshots").join(&revision));
            if snapshot.join(file).is_file() {
                continue;
            }
            if !blob.is_file() {
                let label = format!("{model}/{file}");
                write_whole(&blob, |target| self.fetch(&agent, &url(&revision), &listing, label, target))
                    .map_err(|error| format!("{file}: {error}"))?;
            }
            fs::create_dir_all(&snapshot)?;
            link(&blob, &listing.etag, &snapshot.join(file))?;
        }
        write_whole(&repository.join("refs/main"), |target| Ok(target.write_all(revision.as_bytes())?))?;
        Ok(repository.join("snapshots").join(revision))
    }

    fn agent(&self) -> Agent {
        #[allow(deprecated, reason = "it lacks only post-quantum key exchange, and builds far quicker than aws-lc")]
        let cryptography = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(cryptography);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("sayso/", env!("CARGO_PKG_VERSION")))
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_connect(Some(self.timeout))
            .timeout_per_read(Some(self.timeout));
        config.build().into()
    }

    fn authorised<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        match self.token.clone().or_else(|| fs::read_to_string(&self.token_file).ok()) {
            Some(token) => request.header("authorization", format!("Bearer {}", token.trim())),
            None => request,
        }
    }

    fn list(&self, agent: &Agent, mut url: String) -> Outcome<Listing> {
        for _ in 0..MOST_REDIRECTS {
            let response = match self.authorised(agent.head(&url)).config().max_redirects(0).build().call() {
                Err(ureq::Error::StatusCode(status @ (401 | 403 | 404))) => {
                    return Err(
                        format!("there is no such model or file, or it needs HF_TOKEN (status {status})").into()
                    );
                }
                response => response?,
            };
            let header = |name: &str| response.headers().get(name)?.to_str().ok();
            // The hub redirects within itself for renamed models, and elsewhere for the contents of large files.
            if let Some(path) = header("location").filter(|location| location.starts_with('/')) {
                url = format!("{}{path}", self.endpoint);
                continue;
            }
            let own = |name: &str| header(name).filter(|_| response.status().is_success());
            // These become file names.
            let hash = |value: Option<&str>| {
                let hash = value.unwrap_or_default().trim_start_matches("W/").trim_matches('"');
                let valid = !hash.is_empty() && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
                valid.then(|| hash.to_owned()).ok_or("the server does not answer as a model hub does")
            };
            return Ok(Listing {
                commit: hash(header("x-repo-commit"))?,
                etag: hash(header("x-linked-etag").or(header("etag")))?,
                size: header("x-linked-size").or(own("content-length")).and_then(|size| size.parse().ok()),
            });
        }
        Err("too many redirects".into())
    }

    fn fetch(&self, agent: &Agent, url: &str, listing: &Listing, label: String, target: &mut File) -> Outcome<()> {
        let response = self.authorised(agent.get(url)).call()?;
        let (mut body, total) = (response.into_body().into_reader(), listing.size.unwrap_or(0));
        let (mut hash, mut size, mut buffer) = (digest::Context::new(&digest::SHA256), 0, vec![0; 1 << 16]);
        while let count @ 1.. = body.read(&mut buffer)? {
            target.write_all(&buffer[..count])?;
            hash.update(&buffer[..count]);
            size += count as u64;
            (self.progress)(&format!(
                "downloading {label}: {} of {} MB",
                size / 1_000_000,
                total.max(size) / 1_000_000
            ));
        }
        // A large file's tag is its SHA-256.
        let hash: String = hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        if listing.size.is_some_and(|listed| listed != size) || listing.etag.len() == hash.len() && listing.etag != hash
        {
            return Err("it arrived damaged".into());
        }
        Ok(())
    }
}

fn is_model_name(model: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|letter: char| letter.is_ascii_alphanumeric())
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    model.splitn(2, '/').all(is_part)
}

/// The file appears only if `fill` succeeds.
fn write_whole(path: &Path, fill: impl FnOnce(&mut File) -> Outcome<()>) -> Outcome<()> {
    let folder = path.parent().unwrap_or(path);
    let unwritable = |error: io::Error| format!("cannot write in {}: {error}", folder.display());
    let mut file = draft(path, &[]).map_err(unwritable)?;
    fill(file.as_file_mut())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

fn link(blob: &Path, etag: &str, path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    let linked = std::os::unix::fs::symlink(Path::new("../../blobs").join(etag), path);
    #[cfg(windows)]
    let linked = std::os::windows::fs::symlink_file(Path::new(r"..\..\blobs").join(etag), path);
    // The link may be there already: made by another process, or left over from a blob that was deleted.
    linked.or_else(|_| if path.is_file() { Ok(()) } else { fs::rename(blob, path) })
}

fn map(path: &Path) -> io::Result<Bytes> {
    // SAFETY: the cache's files are replaced by renaming and never rewritten; the manual asks the same of a folder.
    Ok(Bytes::from_owner(unsafe { memmap2::Mmap::map(&File::open(path)?)? }))
}

#[cfg(test)]
mod tests;
