package main

import (
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/models"
	"github.com/condense-go/condense/models/crf"
	"github.com/condense-go/condense/quant"
)

// This file has the parts of the commands' JSON that Go tests read. The scripts in
// testdata/released spell out all the keys.

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

type fitExtras struct {
	Values      int64
	Type        string
	Breaks      []float64
	Curve       []curvePoint
	Outside     *int64
	Seconds     *float64
	LoadSeconds float64 `json:"load_seconds"`
	Threads     int
	Kernels     kernels.Backend
}

type curvePoint struct {
	K               int
	Cost, Explained float64
}

type benchReport struct {
	Kernels, Fits, Paper, Suite []timing
}

type timing struct {
	Distribution string
	N, K, Rows   int
	MinK         int `json:"min_k"`
	Objective    quant.Objective
	Weighted     bool
	Seconds, SSE float64
	SortSeconds  float64 `json:"sort_seconds"`
	ReadSeconds  float64 `json:"read_seconds"`
}

type modelSize struct {
	NonZero              int `json:"nzf"`
	Distinct             int `json:"dof"`
	Unconstrained, Bytes int
}

type accuracy struct {
	Accuracy          float64
	Correct, Examples int
}

type classifierReport struct {
	Examples        int
	Model           *models.Info
	Dev             *accuracy
	CrossValidation *accuracy `json:"cross_validation"`
	Folds           []accuracy
}

type prediction struct {
	Line          int
	Label         string
	Probabilities map[string]float64
}

type taggedSentence struct {
	Line     int
	Entities []crf.Span
}

type taggerReport struct {
	Dev struct {
		Accuracy float64
		F1       *float64
	}
}

type attachment struct {
	UAS, LAS         float64
	Universal        float64 `json:"las_universal"`
	Comp             float64
	Sentences, Words int
}

type parserReport struct {
	Model *models.Info
	Dev   attachment
}
