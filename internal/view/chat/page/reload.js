// Stands in for the inspector's reload.js: a host's frame has no storage, so drafts last as long as it does.

export function keepDrafts() {}

export function restoreDrafts() {}

export function forgetDrafts() {}
