// Package engine trains, saves and applies Learning Vector Quantization classifiers.
//
// [Fit] trains one [Model], and a [Trainer] trains any number as one batch. Data comes from package data:
// data.Read for files, data.FromMatrix for gonum matrices. The zero [Config] and the zero [Options] give
// the defaults of the command line.
//
// Functions keep no reference to their arguments' memory beyond what their result needs, and never
// change it. Nil, empty or ragged data is an error, and so is a nil model wherever an error is returned.
// A Model is not changed after it is made, and is safe for concurrent use.
package engine
