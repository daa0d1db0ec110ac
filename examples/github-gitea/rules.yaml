# Calls from GitHub's clients to Gitea. A field that has no rule here is rejected.

- from: repos/get
  to: repoGet
  rules:
    - {from: /owner, to: /owner}
    - {from: /repo, to: /repo}

- from: issues/get
  to: issueGetIssue
  rules:
    - {from: /owner, to: /owner}
    - {from: /repo, to: /repo}
    - {from: /issue_number, to: /index}

- from: issues/create
  to: issueCreateIssue
  rules:
    - {from: /owner, to: /owner}
    - {from: /repo, to: /repo}
    - {from: /title, to: /title}
    - {from: /body, to: /body}
    - {from: /assignees, to: /assignees}
    # GitHub takes a label's name, and Gitea its id. List those of your own repository.
    - {from: /labels/*, to: /labels/*, values: {bug: 3}}

- from: issues/create-comment
  to: issueCreateComment
  rules:
    - {from: /owner, to: /owner}
    - {from: /repo, to: /repo}
    - {from: /issue_number, to: /index}
    - {from: /body, to: /body}

- from: issues/list-for-repo
  to: issueListIssues
  rules:
    - {from: /owner, to: /owner}
    - {from: /repo, to: /repo}
    - {from: /state, to: /state}
    - {from: /labels, to: /labels}
    - {from: /creator, to: /created_by}
    - {from: /mentioned, to: /mentioned_by}
    - {from: /since, to: /since}
    - {from: /page, to: /page}
    - {from: /per_page, to: /limit}

- from: issues/update
  to: issueEditIssue
  rules:
    - {from: /owner, to: /owner}
    - {from: /repo, to: /repo}
    - {from: /issue_number, to: /index}
    - {from: /title, to: /title}
    - {from: /body, to: /body}
    - {from: /state, to: /state}

- from: pulls/submit-review
  to: repoSubmitPullReview
  rules:
    - {from: /owner, to: /owner}
    - {from: /repo, to: /repo}
    - {from: /pull_number, to: /index}
    - {from: /review_id, to: /id}
    - {from: /body, to: /body}
    - {from: /event, to: /event, values: {APPROVE: APPROVED, REQUEST_CHANGES: REQUEST_CHANGES, COMMENT: COMMENT}}
