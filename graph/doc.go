// Package graph states LVQ's distances, costs and optimiser steps, each once and for one run, as
// Gorgonia graphs. Gorgonia derives the gradients, and package program lowers the result.
//
// A [Distance] or a [Cost] is a value that declares its properties. Other packages ask for those, and
// never for its name.
//
// Shapes: samples x are P × N, prototypes w are M × N, and distances are M × P. Every distance is
// written as matrix products, so that nothing of size P × M × N or N × N is ever formed.
package graph
