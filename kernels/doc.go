// Package kernels runs programs on NVIDIA GPUs. It knows no LVQ.
//
// Package cudac turns a program into CUDA C, package nvrtc compiles that, and package driver loads
// and launches it. This package shares the runs among the GPUs, cuts them into batches that fit in
// memory, and takes each batch through its epochs. Data and states stay on the device meanwhile.
//
// The order of every sum follows from the program and the number of samples alone. So a run gives the
// same bytes alone, in any batch, and on any number of GPUs of one kind.
package kernels
