"""Contract nets and blackboards."""
