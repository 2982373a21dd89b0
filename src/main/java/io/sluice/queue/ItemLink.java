package io.sluice.queue;

/** The item at that position of a new batch replaces the earlier item with that id. */
public record ItemLink(int position, long earlier) {}
