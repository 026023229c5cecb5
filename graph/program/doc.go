// Package program lowers a graph, written for one run, to instructions for a batch of runs. It knows
// no LVQ and no device.
//
// Lowering gives a run axis to whatever depends on a run's own inputs, hoists what is constant over
// the steps, simplifies, fuses element-wise neighbours, and assigns buffers. A back end then does:
//
//	Setup.Before                        once
//	Setup.Sweep                         once a set, over all its samples
//	for each run:
//	    load the run's inputs; states that it doesn't give are 0
//	    Start
//	    for epoch = 0, 1, …, Epochs:
//	        at a checkpoint: Measure, and record the Traces
//	        unless it is the last: Step; once for the full batch, or once for each mini-batch
//	    read the Outputs, which the last Measure left
//
// Memory layout is the back end's choice. A buffer is written by one instruction at a time, and only
// a Map may write a buffer that it reads. Every sum has a fixed order, which depends neither on the
// other runs of the batch nor on the number of threads.
package program
