apiVersion: v2
name: evocontext
description: Hyperparameter optimisation on Kubernetes, by a genetic algorithm and a language model in turn
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [hyperparameter-optimisation, machine-learning, operator]
