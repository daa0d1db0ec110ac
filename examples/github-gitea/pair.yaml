source:
  schema: ../apis/github.json
  corrections:
    - description: An assignee is described as any other user is, so that one entry serves all users.
      target: $.components.schemas.issue.properties.assignees.items
      update: {$ref: "#/components/schemas/nullable-simple-user"}
    - description: An edit answers with an issue, without the suggestions that Gitea never makes.
      target: $.paths['/repos/{owner}/{repo}/issues/{issue_number}'].patch.responses['200'].content.*.schema.*
      remove: true
    - target: $.paths['/repos/{owner}/{repo}/issues/{issue_number}'].patch.responses['200'].content.*.schema
      update: {$ref: "#/components/schemas/issue"}
    - description: So is a repository's owner.
      target: $.components.schemas['full-repository'].properties.owner
      update: {$ref: "#/components/schemas/nullable-simple-user"}
    - description: Gitea has few of a repository's links, counts and switches.
      target: $.components.schemas['full-repository'].required
      remove: true
target:
  schema: ../apis/gitea.json
  corrections:
    - description: Gitea sends a user's login under this key too.
      target: $.components.schemas.User.properties
      update: {username: {type: string}}
    - description: Gitea sends null for each of these that an issue lacks.
      target: $.components.schemas.Issue.properties['assignee', 'assignees', 'closed_at', 'due_date', 'milestone', 'pull_request']
      update: {nullable: true}
    - description: Gitea 1.25 sends more of a user, an issue and a repository.
      target: $.components.schemas
      update:
        User:
          properties: {html_url: {type: string}, source_id: {type: integer}}
        Issue:
          properties: {pin_order: {type: integer}, time_estimate: {type: integer}}
        Repository:
          properties:
            allow_fast_forward_only_merge: {type: boolean}
            allow_manual_merge: {type: boolean}
            archived_at: {type: string}
            autodetect_manual_merge: {type: boolean}
            has_code: {type: boolean}
            licenses: {type: array}
            object_format_name: {type: string}
            projects_mode: {type: string}
            topics: {type: array}
            url: {type: string}
operations:
  - repos/get
  - issues/get
  - issues/create
  - issues/create-comment
  - issues/list-for-repo
  - issues/update
  - pulls/submit-review
