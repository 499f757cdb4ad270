# A kind of resource that the platform offers. An environment gives it a recipe.
namespace: Example.Messaging
types:
  queues:
    apiVersions:
      '2026-01-01':
        schema:
          type: object
          properties:
            host: { type: string, readOnly: true }
