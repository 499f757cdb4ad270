namespace: Acme.Messaging
types:
  queues:
    description: A message queue.
    apiVersions:
      '2026-01-01':
        schema:
          type: object
          properties:
            depth:
              type: integer
              description: How many messages it holds.
            host:
              type: string
              readOnly: true
