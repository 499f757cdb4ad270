# The actions of a RadiusRelease and a RadiusCredential.
discovery.lua: |
  local suspended = obj.spec ~= nil and obj.spec.suspend == true
  local actions = {
    reconcile = { disabled = suspended, iconClass = "fa fa-fw fa-redo" },
    suspend = { disabled = suspended, iconClass = "fa fa-fw fa-pause" },
    resume = { disabled = not suspended, iconClass = "fa fa-fw fa-play" },
  }
  if obj.kind == "RadiusRelease" then
    local plan = (obj.status or {}).pendingPlan
    local approved = (obj.metadata.annotations or {})["radius.contrib.fluxcd.io/approved-plan"]
    actions.approve = { disabled = suspended or plan == nil or plan.id == approved, iconClass = "fa fa-fw fa-check" }
  end
  return actions
definitions:
  # An annotation that Git does not have leaves the Application in sync, so selfHeal does not revert it.
  - name: approve
    action.lua: |
      local os = require("os")
      local plan = (obj.status or {}).pendingPlan or error("no plan waits for approval")
      obj.metadata.annotations = obj.metadata.annotations or {}
      obj.metadata.annotations["radius.contrib.fluxcd.io/approved-plan"] = plan.id
      obj.metadata.annotations["reconcile.fluxcd.io/requestedAt"] = os.date("!%Y-%m-%dT%H:%M:%SZ")
      return obj
  - name: reconcile
    action.lua: |
      local os = require("os")
      obj.metadata.annotations = obj.metadata.annotations or {}
      obj.metadata.annotations["reconcile.fluxcd.io/requestedAt"] = os.date("!%Y-%m-%dT%H:%M:%SZ")
      return obj
  - name: suspend
    action.lua: |
      obj.spec.suspend = true
      return obj
  - name: resume
    action.lua: |
      obj.spec.suspend = nil
      return obj
