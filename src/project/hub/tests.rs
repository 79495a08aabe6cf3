use std::io::{BufRead, BufReader};
use std::net::TcpListener;

use super::*;

const BODY: &str = "abc";
const SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

/// A hub on a local port that lists every file as [`BODY`] under `etag`, and then sends `body`.
fn hub(cache: &Path, status: u16, etag: &'static str, body: &'static str) -> Hub {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let body = if request[0].starts_with("GET") { body } else { "" };
            let headers =
                format!("connection: close\r\ncontent-length: 3\r\netag: \"{etag}\"\r\nx-repo-commit: c0ffee");
            write!(stream, "HTTP/1.1 {status} X\r\n{headers}\r\n\r\n{body}").ok();
        }
    });
    Hub::new(Arc::new(|_| {}), |name| match name {
        "HF_HOME" => Some(cache.display().to_string()),
        "HF_ENDPOINT" => Some(endpoint.clone()),
        _ => None,
    })
}

#[test]
fn a_model_is_downloaded_once_into_the_standard_layout() {
    let home = tempfile::tempdir().unwrap();
    let snapshot = hub(home.path(), 200, SHA256, BODY).folder("a/b", None).unwrap();
    assert_eq!(snapshot, home.path().join("hub/models--a--b/snapshots/c0ffee"));
    assert!(FILES.iter().all(|file| fs::read_to_string(snapshot.join(file)).unwrap() == BODY));
    assert_eq!(hub(home.path(), 500, SHA256, "").folder("a/b", None).unwrap(), snapshot);
}

#[test]
fn a_failed_download_says_why_and_leaves_no_file() {
    for (status, etag, body, cause) in [
        (404, SHA256, BODY, "no such model"),
        (200, SHA256, "ab", "config.json"),
        (200, SHA256, "abd", "damaged"),
        (200, "not a hash", BODY, "model hub"),
    ] {
        let home = tempfile::tempdir().unwrap();
        let failure = hub(home.path(), status, etag, body).folder("a/b", None).unwrap_err();
        assert!(failure.message.contains(cause), "{failure}");
        assert!(walkdir::WalkDir::new(home.path()).into_iter().all(|entry| entry.unwrap().file_type().is_dir()));
    }
}

#[test]
fn nothing_is_fetched_offline_or_for_a_folder() {
    let home = tempfile::tempdir().unwrap();
    let hub = hub(home.path(), 200, SHA256, BODY);
    assert!(hub.folder("./missing", None).unwrap_err().message.contains("neither a folder"));
    fs::create_dir(home.path().join("model")).unwrap();
    let failure = hub.load("model", Some(home.path()), Depth::Words).err().unwrap();
    assert_eq!(failure.origin.file, "model/config.json");
    assert!(Hub { offline: true, ..hub }.folder("a/b", None).unwrap_err().message.contains("HF_HUB_OFFLINE"));
}
