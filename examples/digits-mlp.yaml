# Tune a small neural network on handwritten digits.
#
#   kubectl apply -f examples/digits-mlp.yaml    as Jobs on a cluster
#   evocontext run examples/digits-mlp.yaml      as processes on this machine
apiVersion: evocontext.dev/v1alpha1
kind: EvoContextStudy
metadata:
  name: digits-mlp
spec:
  task: # what the language model is told
    model: scikit-learn MLP with one hidden layer
    dataset: 1,797 8x8 images of digits, 10 classes
  objectives:
    - {metric: accuracy, direction: maximize}
  parameters:
    - {name: lr, type: float, min: 1e-4, max: 1e-1, log: true}
    - {name: hidden, type: int, min: 16, max: 256, step: 16}
    - {name: batch_size, type: ordinal, values: [16, 32, 64, 128]}
    - {name: solver, type: categorical, values: [adam, sgd]}
    - {name: momentum, type: float, min: 0, max: 0.99, when: {solver: [sgd]}}
  budget: {trials: 15}
  parallelism: 2
  trial:
    image: evocontext/trainer-sklearn
    command: [python, train.py]
    args: ["${args}"] # --lr=0.003 --hidden=64 ...
    gpus: 1 # shows the scheduling; this trainer computes on the CPU
