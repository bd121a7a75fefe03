//! The slow, obvious definition of every metric. It shares no code with the engine.
