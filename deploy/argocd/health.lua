-- The health of a RadiusRelease or a RadiusCredential. Argo CD gives a script no string library.
local metadata, spec, status = obj.metadata, obj.spec or {}, obj.status or {}

local function health(state, message)
  return { status = state, message = message }
end

local conditions = {}
for _, condition in ipairs(status.conditions or {}) do
  conditions[condition.type] = condition
end
local ready = conditions.Ready

if spec.suspend then
  return health("Suspended", "Reconciliation is suspended")
end
-- A bundle pins its digest in the spec, so a status of an earlier revision is one of an earlier generation.
if ready == nil or ready.observedGeneration ~= metadata.generation then
  return health("Progressing", "Waiting for the controller to see this revision")
end
local requestedAt = (metadata.annotations or {})["reconcile.fluxcd.io/requestedAt"]
if requestedAt ~= nil and requestedAt ~= status.lastHandledReconcileAt then
  return health("Progressing", "Waiting for the requested reconcile")
end

if ready.status == "True" then
  if spec.rollbackTo ~= nil then
    return health("Suspended", ready.message)
  end
  return health("Healthy", ready.message)
end
if ready.status ~= "False" then
  return health("Progressing", ready.message)
end

-- These wait for something else. Degraded would fail a sync that is about to bring it.
-- `make generate` writes this table from api/reasons.ts.
local waits = {
  ApprovalRequired = "Suspended",
  ArtifactFailed = "Progressing",
  DependencyNotReady = "Progressing",
  Frozen = "Suspended",
  OperationInProgress = "Progressing",
  PruneHeld = "Progressing",
  RadiusUnavailable = "Progressing",
}
return health(waits[ready.reason] or "Degraded", ready.reason .. ": " .. ready.message)
