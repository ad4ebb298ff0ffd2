//! The parts that other programs on a desktop play: dropping files, pasting, and the file dialog.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, PropMode, SELECTION_NOTIFY_EVENT,
    SelectionNotifyEvent, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use crate::program::Folder;
use crate::x11::Window;

/// Gives a command a file dialog that answers with the paths in `chosen.txt`. With no bus for the desktop's own
/// dialog, the program runs `zenity`.
pub fn fake_dialog(folder: &Folder, command: &mut Command) {
    fs::write(folder.path("zenity"), "#!/bin/sh\nread -r line < chosen.txt; echo \"$line\"\n").unwrap();
    fs::set_permissions(folder.path("zenity"), fs::Permissions::from_mode(0o755)).unwrap();
    let bus = format!("unix:path={}", folder.path("no-bus").display());
    command.env("PATH", folder.path("")).env("DBUS_SESSION_BUS_ADDRESS", bus);
}

/// Another client of a window's display.
struct Client {
    connection: RustConnection,
    id: u32,
}

impl Client {
    fn beside(window: &Window) -> Self {
        let (connection, screen) = RustConnection::connect(Some(&window.display.name)).unwrap();
        let (id, root) = (connection.generate_id().unwrap(), connection.setup().roots[screen].root);
        connection.create_window(0, id, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &Default::default()).unwrap();
        Self { connection, id }
    }

    fn atom(&self, name: &str) -> Atom {
        self.connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    fn send(&self, to: u32, event: impl Into<[u8; 32]>) {
        self.connection.send_event(false, to, EventMask::NO_EVENT, event).unwrap().check().unwrap();
    }

    fn wait_for<T>(&self, window: &mut Window, what: &str, wanted: fn(Event) -> Option<T>) -> T {
        self.connection.flush().unwrap();
        window.wait_for(what, |_| self.connection.poll_for_event().unwrap().and_then(wanted))
    }
}

/// By version 5 of the XDND protocol.
pub fn drop_files(window: &mut Window, paths: &[&Path]) {
    let (client, to) = (Client::beside(window), window.id.parse().unwrap());
    let tell = |name, [a, b, c, d]: [u32; 4]| {
        client.send(to, ClientMessageEvent::new(32, to, client.atom(name), [client.id, a, b, c, d]));
    };
    client.connection.set_selection_owner(client.id, client.atom("XdndSelection"), CURRENT_TIME).unwrap();
    tell("XdndEnter", [5 << 24, client.atom("text/uri-list"), NONE, NONE]);
    tell("XdndPosition", [0, 0, CURRENT_TIME, client.atom("XdndActionCopy")]);
    let request = client.wait_for(window, "asking for the files", |event| match event {
        Event::SelectionRequest(request) => Some(request),
        _ => None,
    });
    let list: String = paths.iter().map(|path| format!("file://{}\r\n", path.display())).collect();
    let (time, selection, target, property) = (request.time, request.selection, request.target, request.property);
    client.connection.change_property8(PropMode::REPLACE, to, property, target, list.as_bytes()).unwrap();
    let response_type = SELECTION_NOTIFY_EVENT;
    client.send(
        to,
        SelectionNotifyEvent { response_type, sequence: 0, time, requestor: to, selection, target, property },
    );
    tell("XdndDrop", [0, CURRENT_TIME, 0, 0]);
    // The program answers each message, and must find this client still there.
    client.wait_for(window, "the answers", |event| {
        matches!(event, Event::ClientMessage(it) if it.data.as_data32()[2] != 0).then_some(())
    });
}

/// The clipboard's text, as soon as there is any.
pub fn paste(window: &mut Window) -> String {
    let client = Client::beside(window);
    let (connection, [clipboard, text]) = (&client.connection, ["CLIPBOARD", "UTF8_STRING"].map(|it| client.atom(it)));
    let has_owner = || connection.get_selection_owner(clipboard).unwrap().reply().unwrap().owner != NONE;
    window.wait_for("copying", |_| has_owner().then_some(()));
    connection.convert_selection(client.id, clipboard, text, clipboard, CURRENT_TIME).unwrap();
    client.wait_for(window, "pasting", |event| matches!(event, Event::SelectionNotify(_)).then_some(()));
    let property = connection.get_property(true, client.id, clipboard, AtomEnum::ANY, 0, 1 << 16).unwrap();
    String::from_utf8(property.reply().unwrap().value).unwrap()
}
