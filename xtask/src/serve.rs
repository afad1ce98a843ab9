//! Serving the files of one folder on the loopback address.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;

use anyhow::{Context, Result};

pub(crate) fn run(folder: &Path, port: u16) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port}; choose another with --port"))?;
    println!("serving http://{}/", listener.local_addr()?);
    // A browser opens connections that it may never use, so each has a thread.
    std::thread::scope(|scope| {
        listener
            .incoming()
            .flatten()
            .for_each(|stream| drop(scope.spawn(move || answer(&stream, folder))))
    });
    Ok(())
}

fn answer(mut stream: &TcpStream, folder: &Path) -> io::Result<()> {
    let lines = BufReader::new(stream.take(1 << 16)).lines().map_while(Result::ok);
    let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let name = request.first().and_then(|line| file_name(line));
    let Some((name, body)) =
        name.and_then(|name| Some((name, std::fs::read(folder.join(name)).ok()?)))
    else {
        return stream.write_all(
            b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n",
        );
    };
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("wasm") => "application/wasm",
        Some("txt") => "text/plain; charset=utf-8",
        _ => "application/octet-stream",
    };
    let head = format!(
        "HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(&[head.as_bytes(), &body].concat())
}

/// What a request's first line asks for, if that is a plain name in the folder.
fn file_name(line: &str) -> Option<&str> {
    let name = line.strip_prefix("GET /")?.split([' ', '?']).next()?;
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '.');
    is_plain.then_some(if name.is_empty() { "index.html" } else { name })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_files_of_the_folder_are_served() {
        let asked = [
            "GET / HTTP/1.1",
            "GET /vote.js?1 HTTP/1.1",
            "GET /../Cargo.toml HTTP/1.1",
            "GET //a HTTP/1.1",
        ];
        assert_eq!(asked.map(file_name), [Some("index.html"), Some("vote.js"), None, None]);
    }
}
