apiVersion: v2
name: sluice
description: Capped batches and fenced locks over plain HTTP
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
