# The key that invites name, and the replays. Every server of the fleet shares it.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: holdout
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 100Gi }
---
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: holdout
spec:
  replicas: 2
  scheduling: Packed
  template:
    spec:
      ports:
        - name: game
          protocol: UDP
          containerPort: 3000
      counters:
        rooms:
          count: 0
          capacity: 100
      template:
        spec:
          # Longer than the server's own grace time, so that it closes every replay.
          terminationGracePeriodSeconds: 620
          # A Service called holdout would set HOLDOUT_PORT to a URL, which the server reads as --port.
          enableServiceLinks: false
          # The image's user must be able to write to the volume.
          securityContext: { fsGroup: 1000, fsGroupChangePolicy: OnRootMismatch }
          volumes:
            - name: data
              persistentVolumeClaim: { claimName: holdout }
          containers:
            - name: holdout
              image: holdout # Put your registry's name for it here.
              env:
                - { name: HOLDOUT_MAX_ROOMS, value: "100" }
                - { name: HOLDOUT_GRACE_SECONDS, value: "600" }
                - { name: HOLDOUT_METRICS_PORT, value: "9090" }
                - { name: HOLDOUT_METRICS_BIND, value: "0.0.0.0" }
                - name: HOLDOUT_CODE
                  valueFrom:
                    secretKeyRef: { name: holdout, key: code }
              volumeMounts:
                - { name: data, mountPath: /data }
              resources:
                requests: { cpu: "1", memory: 1Gi }
                limits: { memory: 2Gi }
---
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: holdout
spec:
  fleetName: holdout
  policy:
    type: Counter
    counter:
      key: rooms
      bufferSize: 100
      minCapacity: 200
      maxCapacity: 30000
