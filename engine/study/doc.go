// Package study validates a grid of settings over many splits of one dataset.
//
// All settings see the same splits and the same starts. Work is cut into units that depend on the
// study alone, and is summed up in their order, so results are the same however a study was batched,
// interrupted or sharded. docs/studies.md describes the figures and the folder.
package study
