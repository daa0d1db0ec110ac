# Gitea's replies, in GitHub's words. A placeholder stands where GitHub requires what Gitea does not have.
# An issue with a milestone or a pull request is rejected, and so is the reply to a review: they have no rules yet.

- from: Issue
  to: issue
  rules:
    - {from: /id, to: /id}
    - {from: /number, to: /number}
    - {from: /title, to: /title}
    - {from: /body, to: /body}
    - {from: /state, to: /state}
    - {from: /comments, to: /comments}
    - {from: /url, to: /url}
    - {from: /html_url, to: /html_url}
    - {from: /created_at, to: /created_at}
    - {from: /updated_at, to: /updated_at}
    - {from: /closed_at, to: /closed_at}
    - {from: /is_locked, to: /locked}
    - {from: /user, to: /user}
    - {from: /assignee, to: /assignee}
    - {from: /assignees, to: /assignees}
    - {from: /assignees, drop: true, when: {/assignees: null}}
    - {from: /milestone, drop: true, when: {/milestone: null}}
    - {from: /pull_request, drop: true, when: {/pull_request: null}}
    - {from: /labels/*/name, to: /labels/*/name}
    - {from: /labels, drop: true}
    - {from: /assets, drop: true}
    - {from: /due_date, drop: true}
    - {from: /original_author, drop: true}
    - {from: /original_author_id, drop: true}
    - {from: /ref, drop: true}
    - {from: /repository, drop: true}
    - {to: /assignee, value: null}
    - {to: /milestone, value: null}
    - {to: /closed_at, value: null}
    - {to: /node_id, value: ""}
    - {to: /repository_url, value: "http://invalid/"}
    - {to: /labels_url, value: "http://invalid/"}
    - {to: /comments_url, value: "http://invalid/"}
    - {to: /events_url, value: "http://invalid/"}

- from: Comment
  to: issue-comment
  rules:
    - {from: /id, to: /id}
    - {from: /body, to: /body}
    - {from: /html_url, to: /html_url}
    - {from: /html_url, to: /url}
    - {from: /issue_url, to: /issue_url}
    - {from: /created_at, to: /created_at}
    - {from: /updated_at, to: /updated_at}
    - {from: /user, to: /user}
    - {from: /assets, drop: true}
    - {from: /original_author, drop: true}
    - {from: /original_author_id, drop: true}
    - {from: /pull_request_url, drop: true}
    - {to: /node_id, value: ""}

- from: User
  to: nullable-simple-user
  rules:
    - {from: /id, to: /id}
    - {from: /login, to: /login}
    - {from: /full_name, to: /name}
    - {from: /email, to: /email}
    - {from: /avatar_url, to: /avatar_url}
    - {from: /is_admin, to: /site_admin}
    - {from: /username, drop: true}
    - {from: /login_name, drop: true}
    - {from: /active, drop: true}
    - {from: /created, drop: true}
    - {from: /description, drop: true}
    - {from: /followers_count, drop: true}
    - {from: /following_count, drop: true}
    - {from: /language, drop: true}
    - {from: /last_login, drop: true}
    - {from: /location, drop: true}
    - {from: /prohibit_login, drop: true}
    - {from: /restricted, drop: true}
    - {from: /starred_repos_count, drop: true}
    - {from: /visibility, drop: true}
    - {from: /website, drop: true}
    - {to: /type, value: User}
    - {to: /node_id, value: ""}
    - {to: /gravatar_id, value: ""}
    - {to: /url, value: "http://invalid/"}
    - {to: /html_url, value: "http://invalid/"}
    - {to: /followers_url, value: "http://invalid/"}
    - {to: /following_url, value: "http://invalid/"}
    - {to: /gists_url, value: "http://invalid/"}
    - {to: /starred_url, value: "http://invalid/"}
    - {to: /subscriptions_url, value: "http://invalid/"}
    - {to: /organizations_url, value: "http://invalid/"}
    - {to: /repos_url, value: "http://invalid/"}
    - {to: /events_url, value: "http://invalid/"}
    - {to: /received_events_url, value: "http://invalid/"}
