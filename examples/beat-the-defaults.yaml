# Start from the settings in use today, and stop at the first result that is good enough.
# This study needs no GPU and no language model.
apiVersion: evocontext.dev/v1alpha1
kind: EvoContextStudy
metadata:
  name: beat-the-defaults
spec:
  objectives:
    - {metric: accuracy, direction: maximize, goal: 0.975}
  parameters: # each has a default, so trial 0 runs exactly those
    - {name: lr, type: float, min: 1e-4, max: 1e-1, log: true, default: 1e-3}
    - {name: hidden, type: int, min: 16, max: 256, step: 16, default: 64}
    - {name: alpha, type: float, min: 1e-6, max: 1, log: true, default: 1e-4}
    - {name: activation, type: categorical, values: [relu, tanh, logistic], default: relu}
  algorithm: {name: genetic}
  seed: 7
  budget: {trials: 20, duration: 10m}
  trial:
    image: evocontext/trainer-sklearn
    command: [python, train.py]
    args: ["${args}"]
    timeout: 2m
