//! `sayso serve`

use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::mpsc;

use super::{Failure, Outcome, report};
use crate::project::{Live, Project};
use crate::resolve::Request;
use crate::serve::Server;

/// Rasa's port, so that its clients need no change.
const DEFAULT_HTTP: ([u8; 4], u16) = ([127, 0, 0, 1], 5005);

#[derive(clap::Args)]
pub struct Args {
    /// Serve HTTP here; a port alone means loopback [default: 127.0.0.1:5005, unless --wyoming is given]
    #[arg(long, value_name = "ADDR", value_parser = address)]
    http: Option<SocketAddr>,
    /// Serve Home Assistant's Wyoming protocol here
    #[arg(long, value_name = "ADDR", value_parser = address)]
    wyoming: Option<SocketAddr>,
    /// Require this of HTTP clients, as a bearer token or as ?token=
    #[arg(long, env = "SAYSO_TOKEN", hide_env_values = true, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    token: Option<String>,
    /// Serve other addresses than loopback without a token
    #[arg(long)]
    no_auth: bool,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let text = text.strip_prefix("tcp://").or(text.strip_prefix("http://")).unwrap_or(text);
    if let Ok(port) = text.trim_start_matches(':').parse() {
        return Ok((DEFAULT_HTTP.0, port).into());
    }
    text.to_socket_addrs().ok().and_then(|mut found| found.next()).ok_or_else(|| "write it like 127.0.0.1:5005".into())
}

impl Args {
    pub fn run(self, project: Project, defaults: Request, has_fixed_time: bool) -> Outcome {
        let http = self.http.or(self.wyoming.is_none().then(|| DEFAULT_HTTP.into()));
        let is_exposed =
            |address: Option<SocketAddr>| address.is_some_and(|address| !address.ip().is_loopback()) && !self.no_auth;
        if is_exposed(http) && self.token.is_none() {
            return Err(Failure::Usage(
                "an address other than loopback needs --token (or SAYSO_TOKEN), or else --no-auth".into(),
            ));
        }
        if is_exposed(self.wyoming) {
            return Err(Failure::Usage(
                "Wyoming has no authentication, so an address other than loopback needs --no-auth".into(),
            ));
        }
        let (changed, changes) = mpsc::channel();
        let live = std::sync::Arc::new(Live::start(project.clone(), move || changed.send(()).unwrap_or_default()));
        if live.snapshot().training {
            report::note("training");
        }
        while live.snapshot().training && changes.recv().is_ok() {}
        let mut told = live.snapshot().diagnostics.clone();
        report::tell(&project, &told, false);
        let watched = std::sync::Arc::downgrade(&live);
        std::thread::spawn(move || {
            for snapshot in changes.iter().map_while(|()| Some(watched.upgrade()?.snapshot())) {
                if snapshot.diagnostics != told {
                    told.clone_from(&snapshot.diagnostics);
                    report::tell(&project, &told, false);
                }
            }
        });

        let bind = |address: SocketAddr| {
            TcpListener::bind(address)
                .map_err(|error| std::io::Error::new(error.kind(), format!("cannot listen on {address}: {error}")))
        };
        let (http, wyoming) = (http.map(bind).transpose()?, self.wyoming.map(bind).transpose()?);
        let places = [("http", &http), ("tcp", &wyoming)].map(|(scheme, listener)| {
            Some(format!("listening on {scheme}://{}", listener.as_ref()?.local_addr().ok()?))
        });
        let server = Server { live, defaults, has_fixed_time, token: self.token, answers_any_host: self.no_auth };
        server.run(http, wyoming, || places.iter().flatten().for_each(|place| report::note(place)))?;
        Ok(true)
    }
}
