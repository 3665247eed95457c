use crate::prelude::*;

pub(crate) static FUNCTIONS: &[Function] = &[];
