//! The little that the shell can say without the `dialog` module.

pub mod dialog {
    use crate::engine::{Engine, Scratch};
    use crate::frame::Parse;
    use crate::resolve::Request;

    #[derive(Clone, Default)]
    pub struct State {}

    pub struct Turn {
        pub reply: String,
        pub frames: Vec<Parse>,
        pub notes: Vec<String>,
    }

    pub fn turn(engine: &Engine, _: &mut State, text: &str, request: &Request, scratch: &mut Scratch) -> Turn {
        let parse = engine.parse(text, request, scratch);
        Turn { reply: crate::eval::summary(&parse), frames: Vec::new(), notes: Vec::new() }
    }
}
