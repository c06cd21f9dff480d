apiVersion: evocontext.dev/v1alpha1
kind: EvoContextStudy
metadata: {name: study}
spec:
  objectives: [{metric: score, direction: maximize}]
  parameters: [{name: x, type: float, min: 0, max: 1}]
  budget: {trials: 4}
  warmStart: {configMap: earlier}
  trial: {command: [echo, "score=${params.x}"]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: earlier}
data:
  runs.csv: "x,score\n0.25,0.25\n0.75,0.75\n"
