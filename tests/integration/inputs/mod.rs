//! Files as people save them give the right answer, or a message that names the cause.
