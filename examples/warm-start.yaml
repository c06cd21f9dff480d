# Begin from results that you already have, and set the algorithm's options.
#
# This study needs a language model. On a cluster, that is the chart's llm.default.
# For `evocontext run`, set EVOCONTEXT_LLM_MODEL, OPENAI_BASE_URL and OPENAI_API_KEY.
apiVersion: evocontext.dev/v1alpha1
kind: EvoContextStudy
metadata:
  name: warm-start
spec:
  task:
    model: scikit-learn MLP with one hidden layer, trained with Adam for 15 epochs
    dataset: 1,797 8x8 images of digits, 10 classes
  objectives:
    - {metric: accuracy, direction: maximize}
  parameters:
    - {name: lr, type: float, min: 1e-4, max: 1e-1, log: true, description: learning rate}
    - {name: hidden, type: int, min: 16, max: 256, step: 16, description: units in the hidden layer}
    - {name: activation, type: categorical, values: [relu, tanh, logistic]}
  warmStart:
    trials: # what train.py printed for these; they use no budget and never become `best`
      - {params: {lr: 0.001, hidden: 64, activation: relu}, metrics: {accuracy: 0.9574}}
      - {params: {lr: 0.0001, hidden: 32, activation: tanh}, metrics: {accuracy: 0.4981}}
      - {params: {lr: 0.05, hidden: 128, activation: relu}, metrics: {accuracy: 0.9556}}
  algorithm:
    name: evocontext
    first: llm # the model answers the history before any breeding
    proposals: 2
    examples: 3
    sigma: 0.3
  llm: {temperature: 0.7, maxCalls: 10}
  budget: {trials: 8}
  parallelism: 2
  trial:
    image: evocontext/trainer-sklearn
    command: [python, train.py]
    args: ["${args}"]
