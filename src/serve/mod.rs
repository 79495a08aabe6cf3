//! Serves a project over HTTP and Wyoming, and follows its files.

mod framing;
mod http;
mod rasa;
mod wyoming;

use std::cell::RefCell;
use std::future::Future;
use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpStream;
use tokio::sync::{Semaphore, watch};

use crate::engine::{Engine, Scratch};
use crate::project::{Live, Snapshot};
use crate::resolve::Request;

/// The most bytes in one request.
const LARGEST_REQUEST: usize = 1 << 20;
/// How long a client may take over one request's head, and over its body.
const PATIENCE: Duration = Duration::from_secs(10);
const MOST_CONNECTIONS: u32 = 4096;
/// Larger requests take long enough to hold up others, and get a thread of their own.
const LARGEST_QUICK: usize = 1024;
const TIME_TO_STOP: Duration = Duration::from_secs(5);

pub struct Server {
    pub live: Arc<Live>,
    pub defaults: Request,
    /// Whether `defaults.now` is the time of every request.
    pub has_fixed_time: bool,
    pub token: Option<String>,
    /// Without a token, whether requests may name any host. If not, web pages cannot reach it by a name of their own.
    pub answers_any_host: bool,
}

/// Becomes true when the server is to stop.
type Stopping = watch::Receiver<bool>;

/// What one request is answered with.
struct Desk<'a> {
    engine: &'a Engine,
    snapshot: &'a Snapshot,
    request: Request,
    scratch: &'a mut Scratch,
}

impl Server {
    /// Returns after SIGTERM or Ctrl-C, once the requests in progress are answered. `ready` runs when those are heeded.
    pub fn run(self, http: Option<TcpListener>, wyoming: Option<TcpListener>, ready: impl FnOnce()) -> io::Result<()> {
        let (server, runtime) =
            (Arc::new(self), tokio::runtime::Builder::new_multi_thread().enable_all().max_blocking_threads(4).build()?);
        let result = runtime.block_on(async {
            let (stop, stopping) = watch::channel(false);
            let connections = Arc::new(Semaphore::new(MOST_CONNECTIONS as usize));
            if let Some(listener) = http {
                let router = http::router(server.clone());
                accept(listener, connections.clone(), stopping.clone(), move |stream, stopping| {
                    http::talk(router.clone(), stream, stopping)
                })?;
            }
            if let Some(listener) = wyoming {
                let service = Arc::new(wyoming::Service::new(server.clone()));
                accept(listener, connections.clone(), stopping, move |stream, stopping| {
                    service.clone().talk(stream, stopping)
                })?;
            }
            termination(ready).await?;
            stop.send_replace(true);
            tokio::time::timeout(TIME_TO_STOP, connections.acquire_many(MOST_CONNECTIONS)).await.ok();
            Ok(())
        });
        runtime.shutdown_background();
        result
    }

    /// Runs the work for a request of this many bytes.
    async fn work<T: Send + 'static>(
        self: Arc<Self>,
        bytes: usize,
        work: impl FnOnce(Desk) -> T + Send + 'static,
    ) -> Option<T> {
        thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());
        let job = move || {
            let snapshot = self.live.snapshot();
            let now = if self.has_fixed_time { self.defaults.now.clone() } else { jiff::ZonedDateTime::now() };
            let (engine, request) =
                (snapshot.trained.as_ref().unwrap_or(&snapshot.engine), Request { now, ..self.defaults.clone() });
            SCRATCH.with_borrow_mut(|scratch| work(Desk { engine, snapshot: &snapshot, request, scratch }))
        };
        if bytes > LARGEST_QUICK { tokio::task::spawn_blocking(job).await.ok() } else { Some(job()) }
    }
}

fn accept<F: Future<Output = ()> + Send + 'static>(
    listener: TcpListener,
    connections: Arc<Semaphore>,
    mut stopping: Stopping,
    talk: impl Fn(TcpStream, Stopping) -> F + Send + 'static,
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?;
    tokio::spawn(async move {
        loop {
            let next = async { (connections.clone().acquire_owned().await, listener.accept().await) };
            match tokio::select! { next = next => next, _ = stopping.changed() => return } {
                (Ok(permit), Ok((stream, _))) => {
                    stream.set_nodelay(true).ok();
                    let talk = talk(stream, stopping.clone());
                    tokio::spawn(async move { (talk.await, permit) });
                }
                // Out of file descriptors, until some connection ends.
                _ => tokio::time::sleep(Duration::from_millis(20)).await,
            }
        }
    });
    Ok(())
}

#[cfg(unix)]
async fn termination(ready: impl FnOnce()) -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    ready();
    tokio::select! { _ = terminate.recv() => Ok(()), _ = interrupt.recv() => Ok(()) }
}

#[cfg(not(unix))]
async fn termination(ready: impl FnOnce()) -> io::Result<()> {
    ready();
    tokio::signal::ctrl_c().await
}
