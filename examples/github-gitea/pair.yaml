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
target:
  schema: ../apis/gitea.json
  corrections:
    - description: Gitea sends a user's login under this key too.
      target: $.components.schemas.User.properties
      update: {username: {type: string}}
    - description: Gitea sends null for each of these that an issue lacks.
      target: $.components.schemas.Issue.properties['assignee', 'assignees', 'closed_at', 'due_date', 'milestone', 'pull_request']
      update: {nullable: true}
operations:
  - issues/create
  - issues/create-comment
  - issues/list-for-repo
  - issues/update
  - pulls/submit-review
