//! `view --serve` answers its own page, and nobody else.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use crate::{Folder, assert_mentions};

const DEMO: &str = include_str!("../../shaders/demo.ron");

struct Server {
    child: Child,
    /// Such as `127.0.0.1:4000`.
    host: String,
    token: String,
}

impl Server {
    fn start(folder: &Folder) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_quadwave"));
        command.arg("view").arg(folder.path("a.ron")).arg("--serve").stdout(Stdio::piped());
        let (mut child, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let mut parts = line.strip_prefix("serving http://").unwrap().split('/').map(str::to_owned);
        Self { child, host: parts.next().unwrap(), token: parts.next().unwrap() }
    }

    /// The whole answer. `request` is a method and a path, and each header ends its own line.
    fn ask(&self, request: &str, headers: &str) -> String {
        let request = request.replace("TOKEN", &self.token);
        let headers = headers.replace("HOST", &self.host).replace('\n', "\r\n");
        let (mut socket, mut answer) = (TcpStream::connect(&self.host).unwrap(), String::new());
        write!(socket, "{request} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n").unwrap();
        socket.read_to_string(&mut answer).unwrap();
        answer
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[test]
fn only_its_own_page_is_answered() {
    let folder = Folder::with(&[("a.ron", DEMO), ("other.txt", "private")]);
    let (server, second) = (Server::start(&folder), Server::start(&folder));
    assert!(server.host.starts_with("127.0.0.1:"));
    assert!(server.token.len() == 32 && server.token != second.token);
    let own = "Host: HOST\n";
    let cases = [
        ("GET /TOKEN/", own, 200),
        (
            "GET /TOKEN/0/wave/8",
            "Host: HOST\nOrigin: http://HOST\nSec-Fetch-Site: same-origin\n",
            200,
        ),
        ("GET /TOKEN/0/pixel/9,5", own, 200),
        ("GET /TOKEN/0/wave/9", own, 422),
        ("GET /TOKEN/0/pixel/4000000000,5", own, 422),
        ("GET /TOKEN/1/launch", own, 404),
        ("GET /TOKEN/0/wave/-1", own, 404),
        ("GET /TOKEN/other.txt", own, 404),
        ("GET /TOKEN/../other.txt", own, 404),
        ("POST /TOKEN/0/launch", own, 405),
        ("GET /", own, 403),
        ("GET //0/launch", own, 403),
        ("GET /TOKEN0/", own, 403),
        (&format!("GET /{}/", second.token), own, 403),
        ("GET /TOKEN/", "", 403),
        ("GET /TOKEN/", "Host: other.invalid\n", 403),
        (
            "GET /TOKEN/",
            &format!("Host: {}\n", server.host.replace("127.0.0.1", "other.invalid")),
            403,
        ),
        ("GET /TOKEN/", &format!("Host: {}\n", second.host), 403),
        ("GET /TOKEN/0/launch", "Host: HOST\nOrigin: http://other.invalid\n", 403),
        ("GET /TOKEN/0/launch", "Host: HOST\nOrigin: null\n", 403),
        ("GET /TOKEN/0/launch", "Host: HOST\nSec-Fetch-Site: same-site\n", 403),
    ];
    for (request, headers, status) in cases {
        let answer = server.ask(request, headers);
        assert!(
            answer.starts_with(&format!("HTTP/1.1 {status}")),
            "{request}\n{headers}{answer:.300}"
        );
        assert!(!answer.contains("private") && !answer.contains(&server.token), "{request}");
    }
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let folder = Folder::with(&[("a.ron", DEMO)]);
    let server = Server::start(&folder);
    let port = server.host.split_once(':').unwrap().1;
    let refusals = [
        (&format!("view a.ron --serve --port {port}")[..], "cannot listen on port"),
        ("view a.ron --serve --wave 9", "there is no wave 9"),
        ("view a.ron --serve -o a.html", "cannot be used with"),
        ("view a.ron", "--output"),
    ];
    for (command, message) in refusals {
        assert_mentions(&folder.run(command, 2).stderr, &[message]);
    }
}
