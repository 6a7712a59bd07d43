//! The server of `quadwave view --serve`.
//!
//! It listens on loopback, where other users' programs and any site in the browser can still reach
//! it. So every path begins with a random token, and a request that names another host or comes from
//! another origin is refused. No path ever names a file.

use std::io;
use std::net::{Ipv4Addr, TcpListener};

use quadwave::Viewer;
use tiny_http::{Header, Method, Request, Response};

use crate::status::Failure;

/// So that a pixel's history, which runs many draws, holds up no other request.
const WORKERS: usize = 4;

const HEADERS: [(&str, &str); 5] = [
    ("Cache-Control", "no-store"),
    ("Content-Security-Policy", "frame-ancestors 'none'"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
];

pub(crate) struct Server {
    http: tiny_http::Server,
    port: u16,
    token: String,
    viewer: Viewer,
    page: String,
}

/// A status, a media type and a body.
type Answer = (u16, &'static str, String);

fn plain(status: u16, text: impl ToString) -> Answer {
    (status, "text/plain; charset=utf-8", text.to_string())
}

impl Server {
    /// Port 0 is any that is free.
    pub(crate) fn bind(viewer: Viewer, port: u16) -> Result<Self, Failure> {
        let page = viewer.page()?;
        let listen = || {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
            let port = listener.local_addr()?.port();
            let http =
                tiny_http::Server::from_listener(listener, None).map_err(io::Error::other)?;
            let mut token = [0; 16];
            getrandom::fill(&mut token).map_err(|cause| io::Error::other(cause.to_string()))?;
            Ok(Self {
                http,
                port,
                token: format!("{:032x}", u128::from_le_bytes(token)),
                viewer,
                page,
            })
        };
        listen().map_err(|cause: io::Error| {
            Failure::Usage(format!("cannot listen on port {port}: {cause}"))
        })
    }

    pub(crate) fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    /// Answers requests until the listener fails.
    pub(crate) fn run(&self) -> Failure {
        let work = || loop {
            match self.http.recv() {
                Ok(request) => self.respond(request),
                Err(cause) => {
                    self.http.unblock();
                    break cause;
                }
            }
        };
        let cause = std::thread::scope(|scope| {
            (1..WORKERS).for_each(|_| drop(scope.spawn(work)));
            work()
        });
        Failure::Usage(format!("cannot accept connections: {cause}"))
    }

    fn respond(&self, request: Request) {
        let (status, media_type, body) = self.answer(&request);
        let mut response = Response::from_data(body).with_status_code(status);
        for (name, value) in HEADERS.into_iter().chain([("Content-Type", media_type)]) {
            response.add_header(Header::from_bytes(name, value).expect("the header is ASCII"));
        }
        // A browser that has left the page wants no answer.
        let _ = request.respond(response);
    }

    fn answer(&self, request: &Request) -> Answer {
        let Some(name) = self.admit(request) else {
            return plain(403, "open the address that `quadwave view --serve` printed");
        };
        if *request.method() != Method::Get {
            return plain(405, "only GET is served");
        }
        match self.viewer.part(name) {
            _ if name.is_empty() => (200, "text/html; charset=utf-8", self.page.clone()),
            Some(Ok(json)) => (200, "application/json", json),
            Some(Err(error)) => plain(422, error),
            None => plain(404, "there is no such part"),
        }
    }

    /// The path after the token, if the request is the page's own or opens it.
    fn admit<'a>(&self, request: &'a Request) -> Option<&'a str> {
        let values = |name: &'static str| {
            let own = request.headers().iter().filter(move |header| header.field.equiv(name));
            own.map(|header| header.value.as_str())
        };
        let [host] = Vec::from_iter(values("Host"))[..] else { return None };
        // A browser leaves out the default port.
        let (machine, port) = host.split_once(':').unwrap_or((host, "80"));
        let (token, name) = request.url().strip_prefix('/')?.split_once('/')?;
        // The time that the comparison takes must not tell how much of the token was right.
        let differences = token.bytes().zip(self.token.bytes()).fold(0, |all, (a, b)| all | a ^ b);
        let is_own = matches!(machine, "127.0.0.1" | "localhost")
            && port == self.port.to_string()
            && (token.len(), differences) == (self.token.len(), 0)
            && values("Origin").all(|origin| origin.strip_prefix("http://") == Some(host))
            && values("Sec-Fetch-Site").all(|site| name.is_empty() || site == "same-origin");
        is_own.then_some(name)
    }
}
