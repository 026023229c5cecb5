// Package study validates a grid of settings, and any other [Learner], over many splits of one dataset.
//
// A cell is a row of the study's table: a setting or a learner. A run is one cell's model, trained on one set of
// rows. All cells see the same splits and the same seeds.
//
// Work is cut into units that depend on the study alone, and is summed up in their order, so results are the same
// however a study was batched, interrupted or sharded. docs/studies.md describes the figures and the folder.
package study
