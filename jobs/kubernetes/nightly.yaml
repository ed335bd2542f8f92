# The nightly job as a CronJob. The image is one of your own, with xorpack installed under /usr/local,
# bash, jq and rclone. The config's RELEASE_DIR and STATE_DIR must both lie on the claimed volume: the
# gates compare with them, and the overrides are kept there.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: xorpack-nightly-example
spec:
  schedule: "0 4 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0 # a gate that refused would refuse again
      activeDeadlineSeconds: 72000
      template:
        spec:
          restartPolicy: Never
          securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000}
          containers:
            - name: nightly
              image: xorpack
              command: [/usr/local/share/xorpack/jobs/nightly, /etc/xorpack/example.nightly.conf]
              volumeMounts:
                - {name: config, mountPath: /etc/xorpack, readOnly: true}
                - {name: export, mountPath: /srv/export, readOnly: true}
                - {name: state, mountPath: /srv/xorpack, subPath: release}
                - {name: state, mountPath: /var/lib/xorpack-nightly, subPath: state}
          volumes:
            - {name: config, secret: {secretName: xorpack-example}}
            - {name: export, persistentVolumeClaim: {claimName: export-example}}
            - {name: state, persistentVolumeClaim: {claimName: xorpack-example}}
