//! The HTTP routes and their guards.

use std::net::IpAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Query, Request, State};
use axum::http::{HeaderMap, StatusCode, Uri, header, uri::Authority};
use axum::response::{IntoResponse, Json, Response};
use axum::routing::{get, post};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use subtle::ConstantTimeEq;
use tokio::net::TcpStream;

use super::{Desk, LARGEST_REQUEST, PATIENCE, Server, Stopping, rasa};
use crate::dialog::{self, Turn};
use crate::frame::Parse;
use crate::wire::Utterance;

#[derive(Deserialize)]
struct ParseBody {
    #[serde(flatten)]
    utterance: Utterance,
    #[serde(default)]
    exact: bool,
    #[serde(default)]
    always_answer: bool,
    #[serde(default)]
    explain: bool,
}

#[derive(Deserialize)]
struct ChatBody {
    #[serde(flatten)]
    utterance: Utterance,
    state: Option<dialog::State>,
}

#[derive(Serialize)]
struct ChatAnswer {
    #[serde(flatten)]
    turn: Turn,
    state: dialog::State,
}

#[derive(Deserialize)]
struct Token {
    token: String,
}

pub fn router(server: Arc<Server>) -> Router {
    Router::new()
        .route("/parse", post(|State(server), request| answer(server, request, parse)))
        .route("/chat", post(|State(server), request| answer(server, request, chat)))
        .route("/model/parse", post(|State(server), request| answer(server, request, rasa_parse)))
        .route("/health", get(health))
        .route("/", get(health))
        .fallback(async || {
            failure(StatusCode::NOT_FOUND, "the routes are POST /parse, /chat and /model/parse, and GET /health")
        })
        .with_state(server)
}

pub async fn talk(router: Router, stream: TcpStream, mut stopping: Stopping) {
    let mut builder = hyper::server::conn::http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(64 << 10);
    let mut connection =
        std::pin::pin!(builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router)));
    tokio::select! {
        _ = connection.as_mut() => return,
        _ = stopping.changed() => connection.as_mut().graceful_shutdown(),
    }
    connection.await.ok();
}

fn parse(desk: Desk, mut body: ParseBody) -> Result<Parse, String> {
    let mut request = desk.request.clone();
    body.utterance.prepare(&mut request, &desk.request, desk.engine)?;
    (request.exact, request.always_answer, request.explain) = (body.exact, body.always_answer, body.explain);
    Ok(desk.engine.parse(&body.utterance.text, &request, desk.scratch))
}

fn chat(desk: Desk, mut body: ChatBody) -> Result<ChatAnswer, String> {
    let (mut request, mut state) = (desk.request.clone(), body.state.unwrap_or_default());
    body.utterance.prepare(&mut request, &desk.request, desk.engine)?;
    Ok(ChatAnswer { turn: dialog::turn(desk.engine, &mut state, &body.utterance.text, &request, desk.scratch), state })
}

fn rasa_parse(desk: Desk, utterance: Utterance) -> Result<serde_json::Value, String> {
    match rasa::payload(&utterance.text, desk.engine.schema()) {
        Some(message) => Ok(message),
        None => Ok(rasa::message(
            desk.engine.schema(),
            &parse(desk, ParseBody { utterance, exact: false, always_answer: false, explain: true })?,
        )),
    }
}

/// Tells nothing of the project's contents, so it needs no token.
async fn health(State(server): State<Arc<Server>>) -> Json<serde_json::Value> {
    let snapshot = server.live.snapshot();
    let errors = snapshot.diagnostics.iter().filter(|problem| problem.is_error()).count();
    Json(
        json!({ "status": "ok", "version": env!("CARGO_PKG_VERSION"), "generation": snapshot.generation, "training": snapshot.training, "errors": errors }),
    )
}

async fn answer<B: DeserializeOwned + 'static, T: Serialize + 'static>(
    server: Arc<Server>,
    request: Request,
    work: fn(Desk, B) -> Result<T, String>,
) -> Response {
    if let Some(refusal) = refusal(&server, request.headers(), request.uri()) {
        return refusal;
    }
    let body = match tokio::time::timeout(PATIENCE, axum::body::to_bytes(request.into_body(), LARGEST_REQUEST)).await {
        Ok(Ok(body)) => body,
        Ok(Err(_)) => {
            return failure(
                StatusCode::PAYLOAD_TOO_LARGE,
                &format!("the body is cut short, or larger than {LARGEST_REQUEST} bytes"),
            );
        }
        Err(_) => return failure(StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive"),
    };
    let response = server.work(body.len(), move |desk| {
        let body = serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body))
            .map_err(|error| error.to_string());
        body.and_then(|body| work(desk, body))
            .map_or_else(|cause| failure(StatusCode::BAD_REQUEST, &cause), |answer| Json(answer).into_response())
    });
    response.await.unwrap_or_else(|| failure(StatusCode::INTERNAL_SERVER_ERROR, "the request could not be answered"))
}

fn refusal(server: &Server, headers: &HeaderMap, uri: &Uri) -> Option<Response> {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let Some(token) = &server.token else {
        let is_local = |host: Authority| {
            host.host().eq_ignore_ascii_case("localhost")
                || host.host().trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        };
        let is_welcome =
            server.answers_any_host || header(header::HOST).is_none_or(|host| host.parse().is_ok_and(is_local));
        return (!is_welcome).then(|| {
            failure(StatusCode::FORBIDDEN, "to be reached by a host name, the server needs --token or --no-auth")
        });
    };
    let bearer = header(header::AUTHORIZATION)
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let is_right = |given: &str| bool::from(given.as_bytes().ct_eq(token.as_bytes()));
    let is_known = bearer.is_some_and(|(_, given)| is_right(given.trim()))
        || Query::<Token>::try_from_uri(uri).is_ok_and(|query| is_right(&query.token));
    (!is_known).then(|| {
        ([(header::WWW_AUTHENTICATE, "Bearer")], failure(StatusCode::UNAUTHORIZED, "the token is missing or wrong"))
            .into_response()
    })
}

/// `error` is ours, and the other keys are Rasa's.
fn failure(status: StatusCode, message: &str) -> Response {
    let reason = if status == StatusCode::UNAUTHORIZED {
        "NotAuthenticated".into()
    } else {
        status.canonical_reason().unwrap_or_default().replace(' ', "")
    };
    let body = json!({
        "error": message, "message": message, "reason": reason, "code": status.as_u16(),
        "status": "failure", "details": {}, "help": null, "version": env!("CARGO_PKG_VERSION"),
    });
    (status, Json(body)).into_response()
}
