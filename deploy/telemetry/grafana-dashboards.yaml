apiVersion: 1
providers:
  - name: Alaya
    type: file
    options:
      path: /etc/dashboards
